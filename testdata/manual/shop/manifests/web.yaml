apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
  labels:
    team: storefront
spec:
  containers:
    - name: web
      image: nginx:1.27
      resources:
        limits:
          cpu: 500m
