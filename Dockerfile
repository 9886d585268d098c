# Proviso, with the toolchains that it needs to test Go, Python, Node.js and Maven projects.
FROM rust:1.95-bookworm AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /source
COPY . .
RUN scripts/build-islands && cargo build --locked --release --package proviso

FROM golang:1.26-bookworm AS go

FROM node:22-bookworm-slim
# Debian withdraws a version when it patches it, so a pinned one would soon stop the build.
# hadolint ignore=DL3008
RUN apt-get update \
 && apt-get install --yes --no-install-recommends \
      bubblewrap ca-certificates curl default-jdk-headless gcc git libc6-dev maven openssh-client python3 python3-venv tini z3 \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --user-group --create-home proviso \
 && install --directory --owner proviso --group proviso --mode 700 /data
COPY --from=go /usr/local/go /usr/local/go
COPY --from=build /source/target/release/proviso /usr/local/bin/proviso

ENV PATH=/usr/local/go/bin:$PATH LANG=C.UTF-8 PROVISO_DATA_DIR=/data PROVISO_HOST=0.0.0.0
USER 10001:10001
WORKDIR /home/proviso
EXPOSE 7420
# tini reaps the processes that tests leave behind.
ENTRYPOINT ["tini", "--", "proviso"]
CMD ["serve"]
