data: /var/lib/busgauge-collector
grpc: 0.0.0.0:7470
http: 127.0.0.1:0
keep-runs: 30d
silent-after: 1h
drop: 12%
outlier: 0.25
confirm-runs: 4
