# A Secret with the files that `busgauge-collector init` makes, less ca.key.
secretName: busgauge-secrets

agent:
  # Built from deploy/docker, for NVIDIA cards only. The tag defaults to the chart's version.
  image: {repository: busgauge-agent, tag: ""}
  # Further keys of the configuration file.
  settings: {}
  runtimeClassName: nvidia
  # For clusters that otherwise ignore NVIDIA_VISIBLE_DEVICES.
  privileged: false
  nodeSelector: {nvidia.com/gpu.present: "true"}
  # Every taint, since only a new measurement can clear a node that was quarantined.
  tolerations:
    - {operator: Exists}
  # No GPU is requested, so every card stays free for the scheduler. A CPU limit would slow the figures.
  resources:
    requests: {cpu: 10m, memory: 128Mi}
    # Once a day a probe runs on every card at once, and one takes up to 600 MiB. This is for 8 cards.
    limits: {memory: 6Gi}

collector:
  image: {repository: busgauge-collector, tag: ""}
  # Set external-url here, or the links in alerts name a pod.
  settings: {}
  # A Secret whose key `url` is a chat's webhook.
  notifySecretName: ""
  # Such as GpuTransferProblem: true on a node while its host has a finding. It lets the collector
  # patch the status of every node.
  nodeCondition: ""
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

# A ServiceMonitor and the alert rules.
prometheus:
  # true, false, or auto: where the cluster has the Prometheus Operator.
  enabled: auto
  # Those that your Prometheus selects by.
  labels: {}
  shards: 1

# A ConfigMap for Grafana's dashboard sidecar.
dashboards:
  enabled: true
  labels: {grafana_dashboard: "1"}
