resources: [../base]
patches:
  - target: {kind: Deployment}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/resources/limits/memory, value: 64Mi}
