apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: tag
spec:
  rules:
    - name: tag
      match: {any: [{resources: {kinds: [Pod]}}]}
      validate:
        message: a tag other than `latest` is required
        pattern: {spec: {containers: [{image: "*:* & !*:latest"}]}}
