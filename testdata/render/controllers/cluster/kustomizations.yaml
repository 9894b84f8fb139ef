apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: variable, namespace: flux-system}
spec:
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./base
  targetNamespace: one
  namePrefix: a-
  nameSuffix: -z
  components: [../component, ../absent]
  ignoreMissingComponents: true
  images:
    - {name: web, newTag: "2"}
  postBuild:
    substitute: {TAG: latest}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: patched, namespace: flux-system}
spec:
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./base
  targetNamespace: two
  patches:
    - target: {kind: Pod}
      patch: |
        - {op: test, path: /metadata/name, value: web}
        - {op: replace, path: /spec/containers/1/image, value: patched} # blamed: flux
