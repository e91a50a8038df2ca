# This bot has no custom actions, and keeps its conversations in memory.

event_broker:
  type: moodline.rasa.MoodListener
