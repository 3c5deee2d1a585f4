# Ascertain with PostgreSQL. See docs/running.md.
services:
  ascertain:
    build: .
    init: true
    restart: unless-stopped
    depends_on:
      postgres:
        condition: service_healthy
    environment:
      ASCERTAIN_DATABASE_URL: postgresql://ascertain@postgres/ascertain
      PGPASSWORD: ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in .env}
      ASCERTAIN_PUBLIC_URL: ${ASCERTAIN_PUBLIC_URL:-http://127.0.0.1:8000}
      ASCERTAIN_TRUSTED_PROXIES: ${ASCERTAIN_TRUSTED_PROXIES:-}
      ASCERTAIN_ALLOWED_NETWORKS: ${ASCERTAIN_ALLOWED_NETWORKS:-}
      ASCERTAIN_OUTGOING_PROXY: ${ASCERTAIN_OUTGOING_PROXY:-}
      ASCERTAIN_RATE_FACTOR: ${ASCERTAIN_RATE_FACTOR:-}
      ASCERTAIN_STUDY_WORKERS: ${ASCERTAIN_STUDY_WORKERS:-}
      ASCERTAIN_SCHEDULER: ${ASCERTAIN_SCHEDULER:-}
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - data:/data

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: ascertain
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in .env}
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=ascertain]
      interval: 5s
      retries: 12
    volumes:
      - postgres:/var/lib/postgresql/data

volumes:
  data:
  postgres:
