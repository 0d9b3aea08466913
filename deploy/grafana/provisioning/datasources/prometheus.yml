# Not needed where Grafana has a Prometheus data source already. Grafana fills in the variable.
apiVersion: 1

datasources:
  - name: Prometheus
    type: prometheus
    access: proxy
    url: $PROMETHEUS_URL
    jsonData:
      timeInterval: 1m
