apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: pull-policy
spec:
  rules:
    - name: cached
      match:
        any:
          - resources:
              kinds: [Pod]
      validate:
        failureAction: Enforce
        message: images must come from the node's cache
        pattern:
          spec:
            containers:
              - =(imagePullPolicy): IfNotPresent
