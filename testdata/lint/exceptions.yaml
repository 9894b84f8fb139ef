apiVersion: kyverno.io/v2
kind: PolicyException
metadata: {name: controllers}
spec:
  match: {any: [{resources: {kinds: [Pod, Deployment]}}]}
  exceptions:
    - {policyName: team, ruleNames: [label]} # warning: missed-autogen
    - {policyName: team, ruleNames: [label, autogen-label]}
    - {policyName: team, ruleNames: [lable]} # warning: unknown-rule
    - {policyName: refused, ruleNames: [any]}
---
apiVersion: kyverno.io/v2
kind: PolicyException
metadata: {name: pods}
spec:
  match: {any: [{resources: {kinds: [Pod]}}]}
  exceptions:
    - {policyName: team, ruleNames: [label]}
