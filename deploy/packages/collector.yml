# Any option of `busgauge-collector --help`, without its dashes.
data: /var/lib/busgauge-collector

# After `busgauge-collector init --secrets /etc/busgauge/secrets`, for agents on other machines:
# secrets: /etc/busgauge/secrets
# grpc: 0.0.0.0:7470

# For a Prometheus on another machine:
# http: 0.0.0.0:9470
