apiVersion: cli.kyverno.io/v1alpha1
kind: Test
policies: [policy.yaml]
resources:
  - pod.yaml
  - pods.yaml # error: missing-path
variable: values.yaml # error: unknown-field
results:
  - {policy: team, rule: autogen-label, kind: Pod, resources: [web], result: fail}
  - {policy: taem, rule: label, kind: Pod, resources: [web], result: fail} # error: unknown-result-policy
  - {policy: team, rule: lable, kind: Pod, resources: [web], result: fail} # error: unknown-result-rule
