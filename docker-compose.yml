# tomlab for a lab's server. Copy .env.example to .env, then see docs/administrators/.

x-tomlab: &tomlab
  build:
    context: .
    args:
      EXTRAS: ${TOMLAB_EXTRAS:-server}
  env_file: .env
  environment:
    TOMLAB_PUBLIC_URL: ${TOMLAB_PUBLIC_URL:?Set TOMLAB_PUBLIC_URL in .env}
    TOMLAB_LOG_LEVEL: ${TOMLAB_LOG_LEVEL:-info}
    TOMLAB_DATA_DIR: /data
    DATABASE_URL: postgres://tomlab@db:5432/tomlab
    # Apart from the URL, in which some characters would need escaping.
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    REDIS_URL: redis://redis:6379/0
    # In a container, localhost is the container. Ollama and the like run on the host.
    TOMLAB_MODEL_HOST: host.docker.internal
  extra_hosts: ["host.docker.internal:host-gateway"]
  volumes:
    - data:/data
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: &logging
    driver: json-file
    options: {max-size: 10m, max-file: "5"}

x-health: &health
  interval: 30s
  timeout: 20s
  retries: 3
  start_period: 10m  # an update backs up and migrates first

services:
  web:
    <<: *tomlab
    command: [gunicorn, --config, "python:tomlab.gunicorn", --bind, "0.0.0.0:8000"]
    # For this machine alone. Everyone else comes through a proxy.
    ports: ["127.0.0.1:${TOMLAB_PORT:-8000}:8000"]
    depends_on:
      db: {condition: service_healthy}
      redis: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, tomlab, health, web, --port, "8000"]

  worker:
    <<: *tomlab
    command: [tomlab, worker, --scheduled]
    cpu_shares: 340  # of 1024: when the processors are full, saves come first
    depends_on:
      web: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, tomlab, health, worker]

  scheduler:
    <<: *tomlab
    command: [tomlab, scheduler]
    depends_on:
      web: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, tomlab, health, scheduler]

  db:
    image: postgres:15-bookworm
    # By default, PostgreSQL logs a failed statement with its values, which may be answers.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: tomlab
      POSTGRES_DB: tomlab
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
    shm_size: 256mb
    restart: unless-stopped
    logging: *logging
    healthcheck:
      # By TCP: while it sets itself up, it answers on its socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, tomlab]
      interval: 5s
      retries: 24

  redis:
    image: redis:7.2-alpine
    # It only wakes workers. The database knows what is left to do, so Redis keeps nothing.
    command: [redis-server, --port, "6379", --save, "", --appendonly, "no"]
    restart: unless-stopped
    logging: *logging
    healthcheck:
      test: [CMD, redis-cli, -p, "6379", ping]
      interval: 5s
      retries: 12

  proxy:
    image: caddy:2-alpine
    profiles: [https]
    # Without a closing slash, which would have Caddy serve the front page and no other.
    command:
      - sh
      - -c
      - SITE=$${TOMLAB_PUBLIC_URL%/} exec caddy run --config /etc/caddy/Caddyfile --adapter caddyfile
    environment:
      TOMLAB_PUBLIC_URL: ${TOMLAB_PUBLIC_URL:?Set TOMLAB_PUBLIC_URL in .env}
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    depends_on:
      web: {condition: service_healthy}
    restart: unless-stopped
    logging: *logging
    healthcheck:
      test: [CMD, wget, -q, -O, "-", "http://127.0.0.1:2020/"]
      interval: 30s

volumes:
  data:
  database:
  certificates:
