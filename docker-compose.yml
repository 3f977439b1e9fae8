# SIGNALPRINT_TOKENS=me:$(openssl rand -hex 24) docker compose up --build --scale worker=2
x-role: &role
  build: .
  init: true
  restart: unless-stopped
  volumes:
    - data:/data
  depends_on:
    redis:
      condition: service_healthy

x-backend: &backend
  SIGNALPRINT_REDIS_URL: redis://redis:6379/0
  SIGNALPRINT_STORAGE_URL: /data/storage

services:
  redis:
    image: valkey/valkey:9.1
    command: [valkey-server, --appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction]
    restart: unless-stopped
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, valkey-cli, -e, ping]
      interval: 5s

  api:
    <<: *role
    command: [signalprint, api, --host, 0.0.0.0]
    environment:
      <<: *backend
      SIGNALPRINT_TOKENS: ${SIGNALPRINT_TOKENS:?set it to owner:token pairs, as in docs/operations.md}
    ports:
      - "8000:8000"
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz', timeout=3)"]
      interval: 10s
      start_period: 30s

  worker:
    <<: *role
    command: [signalprint, worker]
    environment:
      <<: *backend
    healthcheck:
      test: [CMD, python, -m, workers.jobs.probe]
      interval: 30s
      start_period: 5m

volumes:
  data:
  redis:
