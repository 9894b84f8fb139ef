# Known violations, written by `kyverno-rs apply --write-baseline`.
version: 2
violations:
- policy: pinned
  rule: autogen-tag
  resource: default/Deployment.apps/web
  file: web.yaml
  field: spec.template.spec.containers[name=a].image
- policy: pinned
  rule: autogen-tag
  resource: default/Deployment.apps/web
  file: web.yaml
  field: spec.template.spec.containers[name=b].image
