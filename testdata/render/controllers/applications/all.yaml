apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: built}
spec:
  destination: {name: in-cluster, namespace: one}
  source:
    repoURL: https://git.invalid/team/deploy
    path: base
    kustomize:
      namePrefix: a-
      commonLabels: {app: $ARGOCD_APP_NAME}
      components: [../component]
      images:
        - web=*:latest # blamed: argocd
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop}
spec:
  destination: {name: in-cluster, namespace: two}
  source:
    repoURL: https://git.invalid/team/deploy
    path: chart
    helm:
      valueFiles: [../value*.yaml, absent.yaml]
      ignoreMissingValueFiles: true
      values: "second: unused"
      valuesObject: {third: object, fourth: object, tag: latest}
      parameters:
        - {name: fourth, value: "a,b"}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: pulled}
spec:
  destination: {name: edge, namespace: three}
  sources:
    - {repoURL: https://git.invalid/team/deploy, ref: here}
    - repoURL: registry.invalid/charts
      chart: shop
      targetRevision: 1.0.0
      helm:
        releaseName: renamed
        valueFiles: [$here/values.yaml]
        values: |
          second: text
          tag: latest # blamed: argocd
