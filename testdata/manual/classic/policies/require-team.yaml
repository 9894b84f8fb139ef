apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: require-team
spec:
  rules:
    - name: team-label
      match:
        any:
          - resources:
              kinds: [Service]
      validate:
        failureAction: Enforce
        message: The label `team` must start with `shop-`.
        pattern:
          metadata:
            labels:
              team: shop-*
