apiVersion: v1
kind: Pod
metadata:
  name: tagged
spec:
  containers:
    - name: web
      image: nginx:1.27
---
apiVersion: v1
kind: Pod
metadata:
  name: untagged
spec:
  containers:
    - name: web
      image: nginx
