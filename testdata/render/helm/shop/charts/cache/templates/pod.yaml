apiVersion: v1
kind: Pod
metadata:
  name: {{ .Chart.Name }}
  labels: {{ toYaml .Values.global.labels | nindent 4 }}
spec:
  containers:
    - name: cache
      image: {{ .Values.image }}
  tolerations:
{{ toYaml .Values.tolerations | indent 2 }}
