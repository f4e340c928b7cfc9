# A host with its desk in Redis and its memories in Weaviate. See docs/scaling.md.
name: minds

services:
  minds:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    user: ${MINDS_USER:?set it in .env to the owner of ./home, as uid:gid}
    env_file: .env
    volumes: [./home:/minds]
    ports: ["127.0.0.1:8737:8737"]
    depends_on:
      redis: {condition: service_healthy}
      weaviate: {condition: service_healthy}
    stop_grace_period: 1m
    restart: unless-stopped

  redis:
    image: redis:8.8
    command:
      - redis-server
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --maxmemory-policy
      - noeviction
      - --save
      - ""
      - --requirepass
      - ${REDIS_PASSWORD:?set it in .env}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    volumes: [redis:/data]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      retries: 24
    restart: unless-stopped

  weaviate:
    image: cr.weaviate.io/semitechnologies/weaviate:1.39.14
    command: [--host, 0.0.0.0, --port, "8080", --scheme, http]
    environment:
      PERSISTENCE_DATA_PATH: /var/lib/weaviate
      # Weaviate does not find its data again if this name changes.
      CLUSTER_HOSTNAME: node1
      AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED: "false"
      AUTHENTICATION_APIKEY_ENABLED: "true"
      AUTHENTICATION_APIKEY_ALLOWED_KEYS: ${WEAVIATE_KEY:?set it in .env}
      AUTHENTICATION_APIKEY_USERS: minds
      DEFAULT_VECTORIZER_MODULE: none
      DISABLE_TELEMETRY: "true"
      USE_BLOCKMAX_WAND: "false"
      GO_PROFILING_DISABLE: "true"
    volumes: [weaviate:/var/lib/weaviate]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/v1/.well-known/ready"]
      interval: 5s
      retries: 24
    restart: unless-stopped

volumes:
  redis:
  weaviate:
