"""Add Moodline to a Rasa project's files, and check them. Nothing here imports Rasa, which takes many seconds."""
