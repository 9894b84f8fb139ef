apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
  namespace: shop
spec:
  ports:
    - port: 80
---
# Helm prints this document, which holds only a comment.
