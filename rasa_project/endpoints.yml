# This bot has no custom actions, and keeps its conversations in memory.
