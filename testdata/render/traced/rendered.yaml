apiVersion: v1
data:
  LEVEL: debug
  MODE: prod
  REGION: north
kind: ConfigMap
metadata:
  annotations:
    stage: live
  labels:
    team: shop
  name: shop-settings-v2-k95d4c5c2d
  namespace: prod
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    owner: payments
    stage: live
  labels:
    team: shop
  name: shop-web-v2
  namespace: prod
spec:
  ports:
  - name: http
    port: 80
  selector:
    team: shop
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    stage: live
  labels:
    team: shop
    tier: front
  name: shop-web-v2
  namespace: prod
spec:
  replicas: 3
  selector:
    matchLabels:
      app: web
      team: shop
  template:
    metadata:
      annotations:
        stage: live
      labels:
        app: web
        team: shop
    spec:
      containers:
      - image: shop/cache:latest
        imagePullPolicy: Always
        name: cache
      - env:
        - name: ZONE
          value: north
        - name: URL
          value: http://north/path
        envFrom:
        - configMapRef:
            name: shop-settings-v2-k95d4c5c2d
        image: mirror/app:2
        name: app
        resources:
          limits:
            cpu: 1
        securityContext:
          capabilities:
            add:
            - CHOWN
            - SYS_ADMIN
      - image: shop/proxy:1
        name: proxy
        securityContext:
          privileged: true
      hostNetwork: true
      volumes:
      - hostPath:
          path: /etc
        name: host
---
apiVersion: example.com/v1
kind: Queue
metadata:
  annotations:
    stage: live
  labels:
    team: shop
  name: shop-orders-v2
  namespace: prod
spec:
  shards:
  - name: second
    size: 2
---
apiVersion: v1
kind: Pod
metadata:
  annotations:
    stage: live
  labels:
    team: shop
    tier: back
  name: shop-probe-v2
  namespace: prod
spec:
  containers:
  - image: shop/probe:1
    name: probe
  hostPID: true
