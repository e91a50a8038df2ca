rest:

moodline.rasa.MoodChannel:
