apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {labelSelector: tier=front}
    patch: |
      kind: Any
      metadata: {name: any}
      spec:
        template:
          spec:
            containers:
              - name: proxy
                image: shop/proxy:1
                securityContext:
                  privileged: true
