apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: generated}
spec:
  chartRef: {kind: OCIRepository, name: shop}
  valuesFrom:
    - {kind: ConfigMap, name: generated}
