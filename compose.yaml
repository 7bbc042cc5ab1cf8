# A library on PostgreSQL, Redis and S3. docs/deploying.md tells what goes into .env.
x-cbird: &cbird
  build: .
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    CBIRD_SECRET_KEY: ${CBIRD_SECRET_KEY:?put a long random text in .env}
    DATABASE_URL: postgresql://cbird:${POSTGRES_PASSWORD:?put a password in .env}@postgres/cbird
    REDIS_URL: redis://redis:6379/0
    AWS_STORAGE_BUCKET_NAME: ${AWS_STORAGE_BUCKET_NAME:?name an existing bucket in .env}
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }

services:
  web:
    <<: *cbird
    command: [serve, --host, 0.0.0.0, --no-workers]
    ports: ["127.0.0.1:8000:8000"]

  worker:
    <<: *cbird
    command: [worker]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: cbird
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, cbird]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped

volumes:
  database:
