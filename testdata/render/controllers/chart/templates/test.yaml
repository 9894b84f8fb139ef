apiVersion: v1
kind: Pod
metadata:
  name: never-deployed
  annotations: {helm.sh/hook: test}
spec:
  containers: [{name: app, image: untagged}]
