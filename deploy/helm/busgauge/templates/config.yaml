apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-config
  labels: {{- include "busgauge.labels" . | nindent 4 }}
data:
  agent.yml: | {{- include "busgauge.agentConfig" . | nindent 4 }}
  collector.yml: | {{- include "busgauge.collectorConfig" . | nindent 4 }}
