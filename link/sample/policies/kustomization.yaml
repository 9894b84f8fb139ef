resources:
  - pods/containers.yaml
  - pods/environment.yaml
