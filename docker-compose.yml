# docs/operating.md has the recipe. Put POSTGRES_PASSWORD and UPCARD_URL in a file called .env.
x-upcard: &upcard
  build: . # With no `image`, each service has a tag of its own, so their builds cannot collide.
  init: true
  restart: unless-stopped
  user: "10001"
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  read_only: true # So a bot cannot leave word for its next game in the runtimes' access times.
  stop_grace_period: 30s
  env_file: .env
  environment:
    DATABASE_URL: postgres://upcard:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres/upcard
    REDIS_URL: redis://redis/0
  volumes: ["upcard:/data", /tmp]
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

services:
  migrate:
    <<: *upcard
    command: [migrate, --no-input]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  web:
    <<: *upcard
    command: [web, --bind, "0.0.0.0:8000"]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 30s
      start_period: 30s

  worker:
    <<: *upcard
    command: [worker, matches]
    mem_limit: ${WORKER_MEMORY:-4g}
    healthcheck: &doctor
      test: [CMD, upcard, doctor, --skip-proxy]
      interval: 5m
      timeout: 1m
      start_period: 1m

  chores:
    <<: *upcard
    command: [worker, chores]
    healthcheck: *doctor

  scheduler:
    <<: *upcard
    command: [scheduler]

  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: upcard
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, upcard]
      interval: 5s
      retries: 12

  redis:
    image: redis:7-bookworm
    restart: unless-stopped
    user: redis
    command: [redis-server, --save, ""] # It holds only wake-ups, so there is nothing to keep.
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  upcard:
  postgres:
