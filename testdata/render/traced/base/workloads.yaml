apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {tier: front}
spec:
  replicas: 1
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      hostNetwork: true
      containers:
        - name: app
          image: shop/app:1
          envFrom:
            - configMapRef: {name: settings}
          env:
            - {name: ZONE, value: unset}
            - {name: URL, value: "http://unset/path"}
          securityContext:
            runAsNonRoot: true
            capabilities:
              add: [CHOWN]
          resources:
            limits: {memory: 1Gi, cpu: 1}
        - name: cache
          image: shop/cache:1
          imagePullPolicy: Always
---
apiVersion: v1
kind: Pod
metadata:
  name: probe
  labels: {tier: back}
spec:
  hostPID: false
  containers:
    - name: probe
      image: shop/probe:1
