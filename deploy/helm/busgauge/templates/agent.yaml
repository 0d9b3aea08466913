apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ .Release.Name }}-agent
  labels: {{- include "busgauge.labels" . | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "busgauge.labels" . | nindent 6 }}
      app.kubernetes.io/component: agent
  template:
    metadata:
      labels: {{- include "busgauge.labels" . | nindent 8 }}
        app.kubernetes.io/component: agent
      annotations:
        checksum/config: {{ include "busgauge.agentConfig" . | sha256sum }}
    spec:
      # The busy check must see the processes of other pods.
      hostPID: true
      automountServiceAccountToken: false
      enableServiceLinks: false
      {{- with .Values.agent.runtimeClassName }}
      runtimeClassName: {{ . }}
      {{- end }}
      nodeSelector: {{- toYaml .Values.agent.nodeSelector | nindent 8 }}
      tolerations: {{- toYaml .Values.agent.tolerations | nindent 8 }}
      containers:
        - name: agent
          image: {{ .Values.agent.image.repository }}:{{ .Values.agent.image.tag | default .Chart.AppVersion }}
          args: [run, --config, /config/agent.yml]
          env:
            - name: BUSGAUGE_HOST
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
            - {name: NVIDIA_VISIBLE_DEVICES, value: all}
            - {name: HOME, value: /tmp}
          securityContext:
            # The folder on the node is root's.
            runAsUser: 0
            readOnlyRootFilesystem: true
            {{- if .Values.agent.privileged }}
            privileged: true
            {{- else }}
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            {{- end }}
          resources: {{- toYaml .Values.agent.resources | nindent 12 }}
          volumeMounts:
            - {name: config, mountPath: /config}
            - {name: secrets, mountPath: /secrets}
            - {name: state, mountPath: /var/lib/busgauge-agent}
            - {name: shm, mountPath: /host/shm}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: {{ .Release.Name }}-config}
        - name: secrets
          secret:
            secretName: {{ .Values.secretName }}
            defaultMode: 0400
            items:
              - {key: ca.pem, path: ca.pem}
              - {key: join.token, path: join.token}
        # The credential and the spool must outlive the pod.
        - name: state
          hostPath: {path: /var/lib/busgauge-agent, type: DirectoryOrCreate}
        - name: shm
          hostPath: {path: /dev/shm, type: Directory}
        - name: tmp
          emptyDir: {}
