apiVersion: v1
kind: ConfigMap
metadata: {name: values, namespace: flux-system}
data:
  values.yaml: "{second: map, third: map, fourth: map}"
  one: target
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop, namespace: flux-system}
spec:
  targetNamespace: three
  chart:
    spec:
      chart: ./chart
      sourceRef: {kind: GitRepository, name: flux-system}
      valuesFiles: [./chart/values.yaml, ./values.yaml]
  valuesFrom:
    - {kind: ConfigMap, name: values}
    - {kind: ConfigMap, name: values, valuesKey: one, targetPath: fourth}
    - {kind: Secret, name: absent, optional: true}
  values: {third: inline, fourth: inline, tag: latest}
  postRenderers:
    - kustomize:
        patches:
          - target: {kind: Pod}
            patch: |
              - {op: add, path: /spec/containers/0, value: {name: first, image: "first:1"}}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: shop, namespace: flux-system}
spec:
  url: oci://registry.invalid/charts/shop
  ref: {semver: 1.x}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: pulled, namespace: flux-system}
spec:
  chartRef: {kind: OCIRepository, name: shop}
  postRenderers:
    - kustomize:
        patches:
          - target: {kind: Pod}
            patch: |
              - {op: replace, path: /spec/containers/0/image, value: post-rendered} # blamed: flux
