# Every part on one machine: TURNFOLD_TOKEN=... docker compose -f deploy/compose.yaml up --build
# Redis and OpenSearch have no login here, so they are on a network that only turnfold's containers share.
name: turnfold

x-turnfold: &turnfold
  build: { context: .., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  mem_limit: 3g
  stop_grace_period: 30s
  networks: [default, stores]
  depends_on:
    redis: { condition: service_healthy }
    opensearch: { condition: service_healthy }
  environment:
    TURNFOLD_STORE: redis://redis:6379/0
    TURNFOLD_ARCHIVE: http://opensearch:9200
    TURNFOLD_BUDGET: ${TURNFOLD_BUDGET:-8000}
    TURNFOLD_TOKEN: ${TURNFOLD_TOKEN:?set it to a long random secret}
    TURNFOLD_UPSTREAM:

services:
  server:
    <<: *turnfold
    ports: ["127.0.0.1:8787:8787"]

  worker:
    <<: *turnfold
    command: [worker]

  redis:
    image: redis:7
    command: >-
      redis-server --appendonly yes --appendfsync always --maxmemory-policy noeviction
      --auto-aof-rewrite-min-size 1gb --save ""
    restart: unless-stopped
    networks: [stores]
    volumes: ["redis:/data"]
    healthcheck: { test: [CMD, redis-cli, ping], interval: 2s, retries: 30 }

  opensearch:
    image: opensearchproject/opensearch:3.5.0
    restart: unless-stopped
    networks: [stores]
    volumes: ["opensearch:/usr/share/opensearch/data"]
    environment:
      discovery.type: single-node
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true"
      OPENSEARCH_JAVA_OPTS: -Xms512m -Xmx512m
    healthcheck: { test: [CMD, curl, -sf, "http://127.0.0.1:9200/_cluster/health"], interval: 5s, retries: 60 }

networks:
  stores: { internal: true }

volumes:
  redis:
  opensearch:
