# Needs SECRET_KEY and POSTGRES_PASSWORD, in .env or the environment: see docs/install.md.
name: recsite

x-recsite: &recsite
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 40s
  environment:
    DATABASE_URL: postgres://recsite:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/recsite
    REDIS_URL: redis://redis:6379/0
    SECRET_KEY: ${SECRET_KEY:?set it in .env}
    ALLOWED_HOSTS: ${ALLOWED_HOSTS:-}
    EMAIL_URL: ${EMAIL_URL:-}
    RECSITE_API_RATE: ${RECSITE_API_RATE:-}
    RECSITE_CONTACT: ${RECSITE_CONTACT:-}
    RECSITE_FROM_EMAIL: ${RECSITE_FROM_EMAIL:-}
    RECSITE_HSTS_SUBDOMAINS: ${RECSITE_HSTS_SUBDOMAINS:-}
    RECSITE_HTTPS_PROXY: ${RECSITE_HTTPS_PROXY:-}
    RECSITE_MOVIELENS_URL: ${RECSITE_MOVIELENS_URL:-}
    RECSITE_OIDC_CLIENT_ID: ${RECSITE_OIDC_CLIENT_ID:-}
    RECSITE_OIDC_CLIENT_SECRET: ${RECSITE_OIDC_CLIENT_SECRET:-}
    RECSITE_OIDC_ISSUER: ${RECSITE_OIDC_ISSUER:-}
    RECSITE_OIDC_NAME: ${RECSITE_OIDC_NAME:-}
    RECSITE_POSTER_CACHE_MB: ${RECSITE_POSTER_CACHE_MB:-}
    RECSITE_POSTER_HOSTS: ${RECSITE_POSTER_HOSTS:-}
    RECSITE_PUBLIC_URL: ${RECSITE_PUBLIC_URL:-}
    RECSITE_SIGNUP: ${RECSITE_SIGNUP:-}
    RECSITE_SOLVE_MEMORY_MB: ${RECSITE_SOLVE_MEMORY_MB:-}
    RECSITE_WIKIDATA_API_URL: ${RECSITE_WIKIDATA_API_URL:-}
    RECSITE_WIKIDATA_SPARQL_URL: ${RECSITE_WIKIDATA_SPARQL_URL:-}
    RECSITE_WIKIPEDIA_API_URL: ${RECSITE_WIKIPEDIA_API_URL:-}
    RECSITE_KEY_RATE: ${RECSITE_KEY_RATE:-}
    RECSITE_PLEX_TV_URL: ${RECSITE_PLEX_TV_URL:-}
    RECSITE_LETTERBOXD_URL: ${RECSITE_LETTERBOXD_URL:-}
    # With no value, each is passed on only if it is set. An empty one would hide the system's certificates.
    HF_ENDPOINT:
    SSL_CERT_FILE:
    REQUESTS_CA_BUNDLE:
    HTTPS_PROXY:
    HTTP_PROXY:
    NO_PROXY:
    https_proxy:
    http_proxy:
    no_proxy:
  volumes:
    - data:/data
    - ./certificates:/certificates:ro
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

# The container ends with its process, so what is left to check is that it can reach the database.
x-reaches-database: &reaches-database
  test: [CMD, recsite, migrate, --check]
  interval: 60s
  timeout: 30s

services:
  migrate:
    <<: *recsite
    command: [recsite, migrate, --noinput]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  web:
    <<: *recsite
    command: [recsite, serve, --with-sample, --host, 0.0.0.0, --port, "8000"]
    ports:
      - ${RECSITE_PUBLISH:-127.0.0.1:8000}:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/readyz')
      interval: 10s
      timeout: 5s
      start_period: 60s

  worker:
    <<: *recsite
    command: [recsite, worker]
    healthcheck: *reaches-database

  scheduler:
    <<: *recsite
    command: [recsite, scheduler]
    healthcheck: *reaches-database

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: recsite
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, recsite]
      interval: 5s
      retries: 12

  # Redis holds nothing that the database cannot restore. volatile-lru evicts lists, never Celery's queues.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --port, "6379", --save, "", --maxmemory, 256mb, --maxmemory-policy, volatile-lru]
    healthcheck:
      test: [CMD, redis-cli, -p, "6379", ping]
      interval: 5s

volumes:
  data:
  postgres:
