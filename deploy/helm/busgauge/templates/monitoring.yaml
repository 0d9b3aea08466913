{{- $wanted := toString .Values.prometheus.enabled }}
{{- if or (eq $wanted "true") (and (eq $wanted "auto") (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1")) }}
{{- $labels := merge (include "busgauge.labels" . | fromYaml) .Values.prometheus.labels }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ .Release.Name }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "busgauge.labels" . | nindent 6 }}
  endpoints:
    {{- range $shard := until (int .Values.prometheus.shards) }}
    - port: http
      interval: 1m
      scrapeTimeout: 30s
      params: {shard: ["{{ $shard }}"], shards: ["{{ $.Values.prometheus.shards }}"]}
      relabelings:
        - {action: replace, targetLabel: shard, replacement: "{{ $shard }}"}
    {{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ .Release.Name }}
  labels: {{- toYaml $labels | nindent 4 }}
spec: {{- .Files.Get "files/rules.yml" | nindent 2 }}
{{- end }}
{{- if .Values.dashboards.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-dashboards
  labels: {{- merge (include "busgauge.labels" . | fromYaml) .Values.dashboards.labels | toYaml | nindent 4 }}
data:
  {{- range $path, $_ := .Files.Glob "files/dashboards/*.json" }}
  busgauge-{{ base $path }}: | {{- $.Files.Get $path | nindent 4 }}
  {{- end }}
{{- end }}
