apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: require-tag
spec:
  rules:
    - name: tag
      match:
        any:
          - resources:
              kinds: [Pods]
      validate:
        failureAction: Enforce
        message: each image needs a tag
        pattern:
          spec:
            containers:
              - image: "*:*"
