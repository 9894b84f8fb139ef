{{- range $name, $worker := .Values.workers }}
---
apiVersion: v1
kind: Pod
metadata:
  name: {{ $name }}
spec:
  containers:
    - name: worker
      image: {{ $worker.image | quote }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}-account
{{- end }}
