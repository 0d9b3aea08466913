# The central machine. After `mvn package`:
#   COLLECTOR_NAME=collector.example.org GRAFANA_PASSWORD_FILE=... docker compose -f deploy/docker/compose.yml up -d
# All share the host's network, so the files in deploy/ serve as they are. Only gRPC (7470) and
# Grafana (3000) listen beyond loopback.
name: busgauge

x-service: &service
  network_mode: host
  restart: unless-stopped

x-collector: &collector
  build: {context: .., dockerfile: docker/collector.Dockerfile}
  volumes:
    - data:/var/lib/busgauge-collector
    - secrets:/etc/busgauge/secrets

services:
  init:
    <<: *collector
    command: [init, --secrets, /etc/busgauge/secrets, --names, "${COLLECTOR_NAME:?the name by which agents reach this machine}"]

  collector:
    <<: [*service, *collector]
    command: [--data, /var/lib/busgauge-collector, --secrets, /etc/busgauge/secrets, --grpc, "0.0.0.0:7470"]
    environment:
      BUSGAUGE_CA: /etc/busgauge/secrets/ca.pem
      BUSGAUGE_TOKEN_FILE: /etc/busgauge/secrets/operator.token
    depends_on:
      init: {condition: service_completed_successfully}

  prometheus:
    <<: *service
    image: prom/prometheus:v2.53.4
    command: [--config.file=/etc/busgauge/prometheus.yml, --storage.tsdb.path=/prometheus, "--web.listen-address=127.0.0.1:9090"]
    volumes:
      - ../prometheus:/etc/busgauge:ro
      - prometheus:/prometheus

  alertmanager:
    <<: *service
    image: prom/alertmanager:v0.28.1
    command: [--config.file=/etc/busgauge/alertmanager.yml, --storage.path=/alertmanager, "--web.listen-address=127.0.0.1:9093", --cluster.listen-address=]
    volumes:
      - ../prometheus:/etc/busgauge:ro
      - alertmanager:/alertmanager

  grafana:
    <<: *service
    image: grafana/grafana:12.0.2
    environment:
      PROMETHEUS_URL: http://127.0.0.1:9090
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/secrets/grafana-password
    secrets: [grafana-password]
    volumes:
      - ../grafana/provisioning:/etc/grafana/provisioning:ro
      - ../grafana/dashboards:/var/lib/grafana/dashboards/busgauge:ro
      - grafana:/var/lib/grafana

secrets:
  grafana-password:
    file: "${GRAFANA_PASSWORD_FILE:?a file that holds the password of Grafana's admin, readable by user 472}"

volumes:
  data:
  secrets:
  prometheus:
  alertmanager:
  grafana:
