apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Service
    metadata: {name: web}
    spec:
      ports:
        - {port: 80, name: http}
  - apiVersion: v1
    kind: Secret
    metadata: {name: unwanted}
  - apiVersion: example.com/v1
    kind: Queue
    metadata: {name: orders}
    spec:
      shards:
        - {name: first, size: 1}
