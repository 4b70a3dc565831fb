# The production stack. Put POSTGRES_PASSWORD in .env first; see docs/server.md.
name: matinee

x-matinee: &matinee
  build: .
  restart: unless-stopped
  init: true
  # Optional settings, such as MATINEE_HTTPS_URL, go in .env too.
  env_file: [{ path: .env, required: false }]
  environment:
    DATABASE_URL: postgres://matinee@postgres/matinee
    # Apart from the URL, so that it may hold any character.
    PGPASSWORD: ${POSTGRES_PASSWORD:?Choose a database password and put it in .env}
    REDIS_URL: redis://redis/0
  volumes:
    - data:/data
    # For a directory library, mount the media here and give /media as its path. User 1000 needs
    # write access to store NFO files; append :ro to preview only.
    # - /path/to/your/media:/media

x-after-web: &after-web
  depends_on:
    # The web service migrates the database before it reports healthy.
    web: { condition: service_healthy }
    redis: { condition: service_healthy }

x-worker-health: &worker-health
  test: [CMD, matinee, check_worker]
  interval: 60s
  timeout: 30s
  start_period: 60s

services:
  web:
    <<: *matinee
    command: matinee serve --web-only --network
    ports: ["${MATINEE_PUBLISH:-127.0.0.1:8000}:8000"]
    depends_on:
      postgres: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      timeout: 5s
      start_period: 120s

  network-worker:
    <<: [*matinee, *after-web]
    command: celery --app mpaa_site.celery worker --queues network --hostname network@%h --concurrency 2
    healthcheck: *worker-health

  model-worker:
    <<: [*matinee, *after-web]
    command: celery --app mpaa_site.celery worker --queues model --hostname model@%h --concurrency 2
    healthcheck: *worker-health

  beat:
    <<: [*matinee, *after-web]
    command: celery --app mpaa_site.celery beat
    healthcheck: *worker-health

  postgres:
    image: postgres:17
    restart: unless-stopped
    # Parallel queries and index builds can exhaust Docker's default of 64 MB.
    shm_size: 256mb
    environment:
      POSTGRES_USER: matinee
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Choose a database password and put it in .env}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, matinee]
      interval: 5s
      retries: 12

  redis:
    image: redis:7
    restart: unless-stopped
    # It only wakes workers and counts rate limits, so it needs no persistence.
    command: redis-server --save ""
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  data:
  postgres:
