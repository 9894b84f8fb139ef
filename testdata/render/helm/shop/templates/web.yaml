apiVersion: v1
kind: Pod
metadata:
  name: web
  labels:
    {{- include "shop.labels" . | nindent 4 }}
spec:
  {{- if .Values.hardened }}
  hostPID: false {{- /* hardened */}}
  {{- else if .Values.image }}
  hostPID: false {{- /* plain */}}
  {{- end }}
  {{- if .Capabilities.APIVersions.Has "example.invalid/v1" }}
  hostIPC: false
  {{- else }}
  hostIPC: false
  {{- end }}
  containers:
    - name: app
      image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
      livenessProbe: {{- include "shop.probe" (dict "port" 80) | nindent 8 }}
      resources: {{ toYaml .Values.resources }}
      securityContext:
        {{- toYaml .Values.securityContext | nindent 8 }}
    {{- with .Values.sidecars }}
    {{- tpl (toYaml .) $ | nindent 4 }}
    {{- end }}
  nodeSelector:
    {{- merge (dict "disk" "ssd") .Values.global.labels | toYaml | nindent 4 }}
