apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: containers
  annotations:
    policies.kyverno.io/title: Containers
    policies.kyverno.io/severity: medium
    policies.kyverno.io/description: >-
      What every container of the shop must do.
      The rules use the common forms of a pattern.
spec:
  validationFailureAction: Audit
  background: true
  rules:
    - name: limits
      match:
        any:
          - resources:
              kinds:
                - Pod
      validate:
        message: >-
          Each container needs a memory limit, as spec.containers[*].resources shows.
        pattern:
          spec:
            =(initContainers):
              - =(ports):
                  - =(containerPort): "1024-65535"
            containers:
              - image: "*:* & !*:latest"
                resources:
                  limits:
                    memory: "<=2Gi"
                =(securityContext):
                  =(runAsGroup): ">0"
                  =(readOnlyRootFilesystem): "true"
            =(volumes):
              - X(nfs): "null"
    - name: placement
      match:
        any:
          - resources:
              kinds: [Pod]
              operations: [CREATE, UPDATE]
      exclude:
        any:
          - resources:
              namespaces: [kube-*]
      validate:
        failureAction: Enforce
        message: "A Pod needs a priority class or a pool."
        anyPattern:
          - spec:
              priorityClassName: "high | low"
          - spec:
              =(enableServiceLinks): false
              =(priority): 0
              nodeSelector:
                pool: "?*"
          - metadata:
              =(annotations):
                =(shop.example/pool-*): "spot | fixed/*"
              labels:
                team: "?*"
