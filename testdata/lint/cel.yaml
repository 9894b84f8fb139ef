apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: doubtful}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  variables:
    - name: all
      expression: object.spec.containers + object.spec.?ephemeralContainers.orValue([])
    - name: spare # warning: unused-variable
      expression: "1"
  validations:
    - expression: variables.all.exists(c, has(c.resources))
    - expression: variables.all.all(c, c.image != '') # warning: missed-init-containers
    - expression: variables.all.map(c, c.securityContext).all(s, s.privilegd) # warning: unknown-path
    - expression: has(object.spec.template) # warning: unknown-path
    - expression: object.metadata.labels.all(key, value, key != value) && object.metadata.labels.any != ''
    - expression: object.metadata.name.matches('(a') # error: invalid-regex
---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: refused}
spec:
  validationAction: [Deny] # error: unknown-field
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pod]} # warning: unknown-kind
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [jobs]} # warning: unknown-kind
      - {apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [jobs]} # warning: cancelled-match
    excludeResourceRules:
      - {apiGroups: [example.com], apiVersions: ["*"], operations: ["*"], resources: ["*"]}
  validations:
    - expression: object.spec.anything && variables.absent # error: invalid-cel
    - expresion: "true" # error: unknown-field
---
apiVersion: policies.kyverno.io/v1
kind: PolicyException
metadata: {name: refused}
spec:
  policyRefs: [{kind: ValidatingPolicy, name: doubtful}]
  image: [] # error: unknown-field
  matchConditions:
    - {name: a, expression: "nope()"} # error: invalid-cel
