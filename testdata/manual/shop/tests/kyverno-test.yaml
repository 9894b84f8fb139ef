apiVersion: cli.kyverno.io/v1alpha1
kind: Test
metadata:
  name: limits
policies: [../policies/require-limits.yaml]
resources: [../manifests/web.yaml, ../manifests/worker.yaml]
results:
  - {policy: require-limits, rule: memory, kind: Pod, resources: [web], result: fail}
  - {policy: require-limits, rule: memory, kind: Pod, resources: [worker], result: pass}
