apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: admins-only
spec:
  background: false
  rules:
    - name: secrets
      match:
        any:
          - resources:
              kinds: [Secret]
      exclude:
        any:
          - clusterRoles: [cluster-admin]
      validate:
        failureAction: Enforce
        message: only an administrator may write a Secret
        deny: {}
