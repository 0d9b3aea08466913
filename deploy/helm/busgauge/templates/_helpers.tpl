{{- define "busgauge.labels" -}}
app.kubernetes.io/name: busgauge
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "busgauge.agentConfig" -}}
{{- $base := dict "state" "/var/lib/busgauge-agent" "ca" "/secrets/ca.pem" "join-token-file" "/secrets/join.token" "lock-file" "/host/shm/busgauge.lock" -}}
{{- $_ := set $base "collector" (printf "%s-collector:7470" .Release.Name) -}}
{{- mergeOverwrite $base .Values.agent.settings | toYaml -}}
{{- end }}

{{- define "busgauge.collectorConfig" -}}
{{- $base := dict "secrets" "/secrets" "grpc" "0.0.0.0:7470" "http" "0.0.0.0:9470" -}}
{{- with .Values.collector.postgresql -}}
{{- $_ := set $base (ternary "data" "database" (empty .url)) (default "/var/lib/busgauge-collector" .url) -}}
{{- if .passwordSecretName }}{{ $_ := set $base "database-password-file" "/postgresql/password" }}{{ end -}}
{{- end -}}
{{- if .Values.collector.notifySecretName }}{{ $_ := set $base "notify-file" "/notify/url" }}{{ end -}}
{{- with .Values.collector.nodeCondition }}{{ $_ := set $base "node-condition" . }}{{ end -}}
{{- mergeOverwrite $base .Values.collector.settings | toYaml -}}
{{- end }}
