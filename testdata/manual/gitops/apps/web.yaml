apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: web
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example/shop.git
    path: overlays/dev
  destination:
    server: https://kubernetes.default.svc
    namespace: dev
