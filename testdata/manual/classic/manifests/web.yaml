apiVersion: v1
kind: Service
metadata:
  name: web
  labels:
    team: storefront
spec:
  ports:
    - port: 80
