# A studio for a team. docs/deployment.md says what goes in the .env file beside this one.
name: turnproof

x-turnproof: &turnproof
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: .env
  environment:
    TURNPROOF_URL: ${TURNPROOF_URL:?Set it in .env}
    TURNPROOF_SECRET_KEY: ${TURNPROOF_SECRET_KEY:?Set it in .env}
    TURNPROOF_ENCRYPTION_KEY: ${TURNPROOF_ENCRYPTION_KEY:?Set it in .env}
    TURNPROOF_LOG_FORMAT: json
    DATABASE_URL: postgres://turnproof:${POSTGRES_PASSWORD:?Set it in .env}@postgres/turnproof
    CELERY_BROKER_URL: redis://:${REDIS_PASSWORD:?Set it in .env}@redis/0
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}

services:
  web:
    <<: *turnproof
    command: [turnproof, serve, --host, 0.0.0.0, --no-worker, --no-scheduler]
    # Only a TLS proxy on this machine should reach it.
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["web:/data"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health/')"]
      start_period: 60s

  worker:
    <<: *turnproof
    command: [turnproof, worker]
    deploy: {replicas: 2}

  scheduler:
    <<: *turnproof
    command: [turnproof, scheduler]

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: turnproof
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, turnproof]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    # Its messages are only wake-ups, so it keeps nothing.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD}"]

volumes:
  postgres:
  web:
