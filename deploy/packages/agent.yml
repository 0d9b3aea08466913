# Any option of `busgauge-agent run --help`, without its dashes.
state: /var/lib/busgauge-agent

# collector: collector.example.org:7470
# ca: /etc/busgauge/ca.pem
# join-token-file: /etc/busgauge/join.token

# every: 15m
# profile: standard
# window: [22:00-06:00, Sat-Sun]
