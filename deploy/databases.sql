-- Rasa's trackers, beside Moodline's own database.
CREATE DATABASE rasa;
