apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: require-limits
spec:
  rules:
    - name: memory
      match:
        any:
          - resources:
              kinds: [Pod]
      validate:
        failureAction: Enforce
        message: a memory limit is required
        pattern:
          spec:
            containers:
              - resources:
                  limits:
                    memory: "?*"
