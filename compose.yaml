# Two bots and two services that share PostgreSQL and Redis, and no disk. See docs/production.md.
name: moodline

x-locked-down: &locked-down
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-moodline: &moodline
  <<: *locked-down
  build: .
  init: true
  stop_grace_period: 30s
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

x-environment: &environment
  RASA_TELEMETRY_ENABLED: "false"
  MOODLINE_DATABASE_URL: postgresql://moodline@postgres/moodline
  PGPASSWORD: ${POSTGRES_PASSWORD:?}
  MOODLINE_WEBHOOK_SECRET: ${MOODLINE_WEBHOOK_SECRET:?}

# 0.0.0.0 is the container's own network. The host publishes on loopback only.
x-bot: &bot
  <<: *moodline
  command: [rasa, run, --interface, 0.0.0.0, --port, "5005"]
  environment:
    <<: *environment
    TRACKER_DATABASE_URL: postgresql://moodline@postgres/rasa
    REDIS_HOST: redis
    REDIS_PORT: "6379"
    REDIS_PASSWORD: ${REDIS_PASSWORD:?}
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:5005/webhooks/moodline/')"]
    start_period: 2m

x-service: &service
  <<: *moodline
  command: [moodline, serve, --host, 0.0.0.0, --port, "5056"]
  environment:
    <<: *environment
    MOODLINE_TOKEN: ${MOODLINE_TOKEN:?}
    MOODLINE_OPERATOR_KEY: ${MOODLINE_OPERATOR_KEY:?}
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:5056/health')"]
    start_period: 30s

services:
  bot-1:
    <<: *bot
    ports: ["127.0.0.1:5005:5005"]
    volumes: ["bot-1:/bot/.moodline"]
  bot-2:
    <<: *bot
    ports: ["127.0.0.1:5006:5005"]
    volumes: ["bot-2:/bot/.moodline"]
  service-1:
    <<: *service
    ports: ["127.0.0.1:5056:5056"]
  service-2:
    <<: *service
    ports: ["127.0.0.1:5057:5056"]

  postgres:
    <<: *locked-down
    image: postgres:15
    user: postgres
    # The keepalives free the locks of a machine that vanishes within a minute, not after two hours.
    command: [postgres, -c, max_connections=200, -c, tcp_keepalives_idle=20, -c, tcp_keepalives_interval=4]
    environment:
      POSTGRES_USER: moodline
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./deploy/databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, moodline]
      interval: 5s
      start_period: 1m

  redis:
    <<: *locked-down
    image: redis:7
    user: redis
    # It holds only locks, so it saves nothing.
    command: [sh, -c, 'exec redis-server --save "" --requirepass "$$REDISCLI_AUTH"']
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

volumes:
  bot-1:
  bot-2:
  postgres:
