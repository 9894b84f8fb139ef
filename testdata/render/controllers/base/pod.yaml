apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: app
      image: web:1
    - name: helper
      image: helper:${TAG:=1} # blamed: flux
