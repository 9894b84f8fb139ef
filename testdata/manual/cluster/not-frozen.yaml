apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: not-frozen
spec:
  rules:
    - name: freeze
      match:
        any:
          - resources:
              kinds: [Pod]
      context:
        - name: settings
          configMap:
            name: settings
            namespace: shop
      validate:
        failureAction: Enforce
        message: the shop is frozen
        deny:
          conditions:
            all:
              - key: "{{ settings.data.mode }}"
                operator: Equals
                value: frozen
