---
# The shop's front end.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  labels: {team: shop}
spec:
  replicas: 2
  template:
    metadata:
      labels:
        team: shop
      annotations:
        shop.example/pool-a: spot
    spec:
      enableServiceLinks: false
      initContainers:
        - name: migrate
          image: registry.example/migrate:3
          ports:
            - containerPort: 8080
      containers:
        - name: web
          image: registry.example/web:1.4
          args: ["--port", '8080']
          env:
            - name: DEBUG
              value: "1"
          securityContext:
            runAsGroup: 1000
            readOnlyRootFilesystem: true
          resources:
            limits:
              memory: 4Gi
      volumes:
        - name: cache
          emptyDir: {}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: report
spec:
  schedule: "0 3 * * *"
  jobTemplate:
    spec:
      template:
        spec:
          containers:
            - name: report
              image: registry.example/report:2
              env:
                - name: TZ
                  value: UTC
              resources:
                limits:
                  memory: 256Mi
          volumes:
            - name: archive
              nfs: {server: files, path: /archive}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: web
data:
  motd: |
    Welcome.
