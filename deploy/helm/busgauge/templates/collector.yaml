{{- $collector := .Values.collector }}
{{- $sqlite := empty $collector.postgresql.url }}
{{- if and $sqlite (gt (int $collector.replicas) 1) }}
{{- fail "more than one collector needs collector.postgresql.url" }}
{{- end }}
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-collector
  labels: {{- include "busgauge.labels" . | nindent 4 }}
spec:
  selector: {{- include "busgauge.labels" . | nindent 4 }}
    app.kubernetes.io/component: collector
  ports:
    - {name: grpc, port: 7470}
    - {name: http, port: 9470}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name }}-collector
  labels: {{- include "busgauge.labels" . | nindent 4 }}
spec:
  serviceName: {{ .Release.Name }}-collector
  replicas: {{ $collector.replicas }}
  selector:
    matchLabels: {{- include "busgauge.labels" . | nindent 6 }}
      app.kubernetes.io/component: collector
  template:
    metadata:
      labels: {{- include "busgauge.labels" . | nindent 8 }}
        app.kubernetes.io/component: collector
      annotations:
        checksum/config: {{ include "busgauge.collectorConfig" . | sha256sum }}
    spec:
      {{- if $collector.nodeCondition }}
      serviceAccountName: {{ .Release.Name }}-collector
      {{- else }}
      automountServiceAccountToken: false
      {{- end }}
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 7470
        fsGroup: 7470
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: collector
          image: {{ $collector.image.repository }}:{{ $collector.image.tag | default .Chart.AppVersion }}
          args: [--config, /config/collector.yml]
          # For `kubectl exec ... busgauge status`.
          env:
            - {name: BUSGAUGE_CA, value: /secrets/ca.pem}
            - {name: BUSGAUGE_TOKEN_FILE, value: /secrets/operator.token}
          ports:
            - {name: grpc, containerPort: 7470}
            - {name: http, containerPort: 9470}
          {{- $scheme := ternary "HTTPS" "HTTP" (not (empty (get $collector.settings "http-tls"))) }}
          startupProbe:
            httpGet: {path: /-/healthy, port: http, scheme: {{ $scheme }}}
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /-/healthy, port: http, scheme: {{ $scheme }}}
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /-/ready, port: http, scheme: {{ $scheme }}}
            timeoutSeconds: 10
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          resources: {{- toYaml $collector.resources | nindent 12 }}
          volumeMounts:
            - {name: config, mountPath: /config}
            - {name: secrets, mountPath: /secrets}
            - {name: tmp, mountPath: /tmp}
            {{- if $sqlite }}
            - {name: data, mountPath: /var/lib/busgauge-collector}
            {{- end }}
            {{- if $collector.postgresql.passwordSecretName }}
            - {name: postgresql, mountPath: /postgresql}
            {{- end }}
            {{- if $collector.notifySecretName }}
            - {name: notify, mountPath: /notify}
            {{- end }}
      volumes:
        - name: config
          configMap: {name: {{ .Release.Name }}-config}
        - name: secrets
          secret: {secretName: {{ .Values.secretName }}, defaultMode: 0440}
        - name: tmp
          emptyDir: {}
        {{- with $collector.notifySecretName }}
        - name: notify
          secret: {secretName: {{ . }}, defaultMode: 0440}
        {{- end }}
        {{- with $collector.postgresql.passwordSecretName }}
        - name: postgresql
          secret: {secretName: {{ . }}, defaultMode: 0440}
        {{- end }}
  {{- if $sqlite }}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $collector.storage.className }}
        storageClassName: {{ . }}
        {{- end }}
        resources:
          requests: {storage: {{ $collector.storage.size }}}
  {{- end }}
