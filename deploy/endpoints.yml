# Rasa's endpoints for any number of replicas. PostgreSQL's password comes from PGPASSWORD.
event_broker:
  type: moodline.rasa.MoodListener

tracker_store:
  type: SQL
  url: ${TRACKER_DATABASE_URL}

lock_store:
  type: redis
  url: ${REDIS_HOST}
  port: ${REDIS_PORT}
  password: ${REDIS_PASSWORD}
