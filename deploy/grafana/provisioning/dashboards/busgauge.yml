apiVersion: 1

providers:
  - name: busgauge
    folder: busgauge
    type: file
    options:
      path: /var/lib/grafana/dashboards/busgauge
