demo.webchat.WebChat:
moodline.rasa.MoodChannel:
