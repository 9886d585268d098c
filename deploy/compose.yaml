# A team's installation. In this folder:
#
#   (umask 077; printf 'POSTGRES_PASSWORD=%s\nPROVISO_SECRET_KEY=%s\n' "$(openssl rand -hex 32)" "$(openssl rand -hex 32)" >.env)
#   docker compose up --build --detach --scale worker=2
#   docker compose logs server    # the link with the token
#
# Keep .env out of git, and back it up. Any other setting, such as PROVISO_MODEL or PROVISO_ALLOW_HOST, goes there too.
name: proviso

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-proviso: &proviso
  <<: *confined
  build: ..
  env_file: .env
  environment:
    PROVISO_DATABASE_URL: postgres://proviso:${POSTGRES_PASSWORD:?set it in .env}@database/proviso
    PROVISO_SECRET_KEY: ${PROVISO_SECRET_KEY:?set it in .env}
    PROVISO_METRICS: 0.0.0.0:7421
  # Proviso takes up to 10 seconds to stop.
  stop_grace_period: 15s
  healthcheck:
    test: [CMD, curl, --fail, --silent, "http://127.0.0.1:7421/healthz"]
    interval: 10s
    timeout: 5s
    start_period: 1m

services:
  database:
    <<: *confined
    image: postgres:17
    user: postgres
    environment:
      POSTGRES_USER: proviso
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, because the socket answers while the database is still being created.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, proviso]
      interval: 5s
      timeout: 5s
      start_period: 1m

  server:
    <<: *proviso
    command: [serve, --runs, "0"]
    # It speaks plain HTTP, so put a TLS proxy in front.
    ports: ["127.0.0.1:7420:7420"]
    volumes: ["server:/data"]
    depends_on:
      database: { condition: service_healthy }

  # It has no volume, because no two processes can share a data folder.
  worker:
    <<: *proviso
    command: [worker]
    depends_on:
      server: { condition: service_healthy }

volumes:
  database:
  server:
