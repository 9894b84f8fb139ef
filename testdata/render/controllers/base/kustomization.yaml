resources: [pod.yaml]
images:
  - {name: web, newName: registry.invalid/web}
