apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: namespace-kit
spec:
  rules:
    - name: pull-secret
      match:
        any:
          - resources:
              kinds: [Namespace]
              selector:
                matchLabels:
                  tenant: "true"
      generate:
        apiVersion: v1
        kind: Secret
        name: registry
        namespace: "{{ request.object.metadata.name }}"
        synchronize: true
        generateExisting: true
        clone:
          namespace: platform
          name: registry
