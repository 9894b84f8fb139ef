apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers:
        - name: cache
          imagePullPolicy: Always
        - name: app
          resources:
            limits:
              memory: null
---
apiVersion: example.com/v1
kind: Queue
metadata: {name: orders}
spec:
  shards:
    - {name: second, size: 2}
---
apiVersion: v1
kind: Secret
metadata: {name: unwanted}
$patch: delete
