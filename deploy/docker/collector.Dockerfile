# After `mvn package`: docker build -f deploy/docker/collector.Dockerfile -t busgauge-collector:0.3.0 deploy
FROM debian:bookworm-slim
COPY target/busgauge-collector_0.3.0_all.deb /tmp/
RUN useradd --uid 7470 --user-group --home-dir /var/lib/busgauge-collector busgauge-collector \
    && apt-get update \
    && apt-get install -y --no-install-recommends /tmp/busgauge-collector_0.3.0_all.deb \
    && rm -rf /var/lib/apt/lists/* /tmp/*.deb
ENV BUSGAUGE_JAVA_OPTS=-XX:MaxRAMPercentage=65
USER 7470
WORKDIR /var/lib/busgauge-collector
VOLUME /var/lib/busgauge-collector
EXPOSE 7470 9470
ENTRYPOINT ["busgauge-collector"]
