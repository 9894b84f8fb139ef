apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Name }}
  annotations:
    values: {{ .Values.first }}-{{ .Values.second }}-{{ .Values.third }}-{{ .Values.fourth }}
spec:
  containers:
    - name: app
      image: shop:{{ .Values.tag }} # blamed: flux argocd
