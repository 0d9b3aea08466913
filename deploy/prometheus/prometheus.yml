# A whole configuration, for a Prometheus on the collector's machine. To add busgauge to one that
# you have, copy the job and the rule file.
global:
  scrape_interval: 1m
  evaluation_interval: 1m

rule_files:
  - rules.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["127.0.0.1:9093"]

scrape_configs:
  - job_name: busgauge
    static_configs:
      - targets: ["127.0.0.1:9470"]
