# Known violations, written by `kyverno-rs apply --write-baseline`.
version: 1
violations:
- policy: pinned
  rule: autogen-tag
  resource: default/Deployment.apps/web
  field: spec.template.spec.containers[name=a].image
- policy: pinned
  rule: autogen-tag
  resource: default/Deployment.apps/web
  field: spec.template.spec.containers[name=b].image
