namespace: flux-system
resources: [release.yaml]
configMapGenerator:
  - name: generated
    files: [values.yaml]
    options: {disableNameSuffixHash: true}
