FROM rust:1.95-slim-trixie AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --bin thinkd

FROM debian:trixie-slim
RUN useradd --uid 10001 --home-dir /data --create-home thinkd
COPY --from=build /source/target/release/thinkd /usr/local/bin/
COPY --chown=thinkd:thinkd config/container.toml /data/thinkd.toml
USER 10001
WORKDIR /data
ENV THINKD_CONFIG=/data/thinkd.toml THINKD_STATE_DIR=/data/state
VOLUME /data
EXPOSE 18789
HEALTHCHECK CMD ["thinkd", "status"]
ENTRYPOINT ["thinkd"]
