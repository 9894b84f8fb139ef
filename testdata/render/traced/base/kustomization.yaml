resources:
  - workloads.yaml
  - others.yaml
namePrefix: shop-
configMapGenerator:
  - name: settings
    envs: [settings.env]
    literals:
      - MODE=base
      - REGION=north
