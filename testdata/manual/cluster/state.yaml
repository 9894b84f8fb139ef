apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: settings
      namespace: shop
    data:
      mode: open
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: kyverno
      namespace: kyverno
