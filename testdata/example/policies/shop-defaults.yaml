apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: shop-defaults
spec:
  rules:
    - name: add-team
      match:
        any:
          - resources:
              kinds: [Deployment]
      mutate:
        patchStrategicMerge:
          metadata:
            labels:
              +(team): checkout
    - name: add-account
      match:
        any:
          - resources:
              kinds: [Deployment]
      generate:
        apiVersion: v1
        kind: ServiceAccount
        name: "{{ request.object.metadata.name }}"
        namespace: "{{ request.namespace }}"
        data:
          automountServiceAccountToken: false
