- name: failurePolicy Ignore lets each kind of error pass, and hides no denial
  policies:
  - &policy
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata: {name: check}
    spec: &ignoring
      <<: &check
        matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [secrets], operations: [CREATE]}]}
        validations: [&broken {expression: object.data.key == 'a'}, &fine {expression: 'true'}]
      failurePolicy: Ignore
  - {<<: *policy, metadata: {name: later}, spec: {<<: *ignoring, validations: [*broken, {expression: 'false'}]}}
  - <<: *policy
    metadata: {name: condition}
    spec: {<<: [&condition {matchConditions: [{<<: *broken, name: c}]}, *ignoring]}
  - <<: *policy
    metadata: {name: note}
    spec: {<<: [&note {validations: [*fine], auditAnnotations: [{key: a, valueExpression: string(object.data.key)}]}, *ignoring]}
  - <<: *policy
    metadata: {name: params}
    spec: {<<: [&params {paramKind: {apiVersion: v1, kind: ConfigMap}}, *ignoring]}
  - &params-binding
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicyBinding
    metadata: {name: params}
    spec: {policyName: params, validationActions: [Warn], paramRef: {name: absent, parameterNotFoundAction: Deny}}
  resources: &secret [{apiVersion: v1, kind: Secret, metadata: {name: s}}]
  results: ['check s skip: failurePolicy is Ignore', later s fail, condition s skip, note s pass, params s skip]
  prints: ['`params` is skipped: no params found']

- name: under --audit-warn a Warn or Audit binding blocks only for an audit annotation or missing parameters
  policies: &bound
  - {<<: *policy, spec: *check}
  - {<<: *params-binding, metadata: {name: a}, spec: {policyName: check, validationActions: [Audit]}}
  - {<<: *policy, metadata: {name: condition}, spec: {<<: [*condition, *check]}}
  - {<<: *params-binding, metadata: {name: b}, spec: {policyName: condition, validationActions: [Warn]}}
  - {<<: *policy, metadata: {name: note}, spec: {<<: [*note, *check]}}
  - {<<: *params-binding, metadata: {name: c}, spec: {policyName: note, validationActions: [Warn]}}
  - {<<: *policy, metadata: {name: params}, spec: {<<: [*params, *check]}}
  - *params-binding
  - {<<: *policy, metadata: {name: denying}, spec: *check}
  resources: *secret
  args: [--audit-warn]
  results: [check s warn, condition s warn, note s error, params s error, denying s error]

- name: without that flag each is an error
  policies: *bound
  resources: *secret
  results: [check s error, condition s error, note s error, params s error, denying s error]
