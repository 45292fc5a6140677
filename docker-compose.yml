# Put POSTGRES_PASSWORD, REDIS_PASSWORD and ERRAND_SECRET_KEY in .env, each from `openssl rand -hex 32`. Then:
#   docker compose up --detach --build --scale workers=3
name: errand

x-errand: &errand
  build: .
  user: node
  init: true
  restart: unless-stopped
  # Turns get 20 s to finish.
  stop_grace_period: 30s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  env_file: .env
  environment:
    HOST: 0.0.0.0
    PORT: 3000
    DATABASE_URL: postgresql://errand:${POSTGRES_PASSWORD:?Set it in .env}@postgres:5432/errand
    REDIS_URL: redis://:${REDIS_PASSWORD:?Set it in .env}@redis:6379
    ERRAND_SECRET_KEY: ${ERRAND_SECRET_KEY:?Set it in .env}
  volumes:
    - ./config:/config:ro
    - backups:/backups
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
  healthcheck:
    test: [CMD-SHELL, "find /tmp/heartbeat -newermt '-15 seconds' | grep -q ."]
    interval: 5s
    start_period: 60s

services:
  adapters:
    <<: *errand
    command: [start, --role, adapters, --heartbeat, /tmp/heartbeat]

  workers:
    <<: *errand
    command: [start, --role, workers, --heartbeat, /tmp/heartbeat]

  http:
    <<: *errand
    command: [start, --role, http, --heartbeat, /tmp/heartbeat]
    # Put a proxy with TLS in front, and name its address in ERRAND_PUBLIC_URL.
    ports: ["127.0.0.1:${PORT:-3000}:3000"]

  postgres:
    image: postgres:17
    user: postgres
    restart: unless-stopped
    shm_size: 256mb
    # Failed statements and their details would put what people wrote into the log.
    command:
      [postgres, -c, max_connections=300, -c, jit=off, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: errand
      POSTGRES_DB: errand
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      # Over TCP, since the server that sets up a new volume listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=errand]
      interval: 5s
      start_period: 60s

  redis:
    image: redis:8
    user: redis
    restart: unless-stopped
    command: [redis-server, --requirepass, "${REDIS_PASSWORD:?Set it in .env}", --maxmemory-policy, noeviction]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?Set it in .env}
    volumes: [redis:/data]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

volumes:
  postgres:
  redis:
  backups:
