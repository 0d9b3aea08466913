# A Secret with the files that `busgauge-collector init` makes, less ca.key.
secretName: busgauge-secrets

agent:
  # Built from deploy/docker. The tag defaults to the chart's version.
  image: {repository: busgauge-agent, tag: ""}
  # Further keys of the configuration file.
  settings: {}
  runtimeClassName: nvidia
  # AMD and Intel cards, and clusters that ignore NVIDIA_VISIBLE_DEVICES otherwise, need this.
  privileged: false
  nodeSelector: {nvidia.com/gpu.present: "true"}
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
  # No GPU is requested, so every card stays free for the scheduler. A CPU limit would slow the figures.
  resources:
    requests: {cpu: 10m, memory: 128Mi}
    limits: {memory: 2Gi}

collector:
  image: {repository: busgauge-collector, tag: ""}
  settings: {}
  # More than one needs PostgreSQL.
  replicas: 1
  postgresql:
    # jdbc:postgresql://HOST:5432/NAME?user=USER, or empty for SQLite on a volume.
    url: ""
    # A Secret with the key `password`.
    passwordSecretName: ""
  storage: {size: 20Gi, className: ""}
  resources:
    requests: {cpu: 200m, memory: 1Gi}
    limits: {memory: 2Gi}

# Needs the Prometheus Operator's resources.
prometheus:
  enabled: true
  # Those that your Prometheus selects by.
  labels: {}
  shards: 1

# A ConfigMap for Grafana's dashboard sidecar.
dashboards:
  enabled: true
  labels: {grafana_dashboard: "1"}
