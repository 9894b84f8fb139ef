apiVersion: v1
kind: Pod
metadata:
  name: worker
  namespace: shop
  labels:
    app: worker
spec:
  containers:
    - name: worker
      image: busybox:1.37
      resources:
        limits:
          memory: 64Mi
