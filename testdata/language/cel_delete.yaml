- name: a DeletingPolicy passes what it would delete, whatever its operations
  policies:
  - &deleting
    apiVersion: policies.kyverno.io/v1
    kind: DeletingPolicy
    metadata: {name: p}
    spec:
      schedule: 0 1 * * *
      matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods]}]}
      variables: [{name: age, expression: object.metadata.labels.age}]
      conditions: [{name: old, expression: variables.age == 'old'}]
  resources: &resources
  - &old {apiVersion: v1, kind: Pod, metadata: {name: old, namespace: a, labels: {age: old}}}
  - &new {apiVersion: v1, kind: Pod, metadata: {name: new, namespace: a, labels: {age: new}}}
  - {apiVersion: v1, kind: Pod, metadata: {name: odd, namespace: a, labels: {x: z}}}
  - &secret {apiVersion: v1, kind: Secret, metadata: {name: secret, namespace: a}}
  results: ['p old pass: resource matched', 'p new fail: resource did not match', 'p odd error: no such key: age']
  prints: ['delete[p/p]', 'schedule: 0 1 * * *']

- name: a namespaced one stays in its namespace
  policies: [{<<: *deleting, kind: NamespacedDeletingPolicy, metadata: {name: p, namespace: b}}]
  resources: [*old, {<<: *old, metadata: {name: near, namespace: b, labels: {age: old}}}]
  results: [p near pass]

- name: of the cluster state, only what goes is reported
  policies: [*deleting]
  resources: [*secret]
  files: {state.yaml: [*old, *new]}
  args: &state [--cluster-state, state.yaml]
  results: [p old pass]

- name: an exception keeps the resource
  policies: [*deleting]
  resources: [*old]
  files:
    exception.yaml:
      apiVersion: policies.kyverno.io/v1
      kind: PolicyException
      metadata: {name: keep}
      spec: {policyRefs: [{name: p, kind: DeletingPolicy}]}
  args: [--exception, exception.yaml]
  results: ['p old skip: rule is skipped due to policy exception: keep']

- name: an exception that cannot be evaluated is an error, even after one that applies
  policies: [*deleting]
  resources: [*old]
  files:
    exception.yaml:
    - &keep
      apiVersion: policies.kyverno.io/v1
      kind: PolicyException
      metadata: {name: a}
      spec: {policyRefs: &refs [{name: p, kind: DeletingPolicy}]}
    - <<: *keep
      metadata: {name: b}
      spec: {policyRefs: *refs, matchConditions: [{name: team, expression: object.metadata.labels.team == 'x'}]}
  args: [--exception, exception.yaml]
  results: [p old error]

- name: an exclusion holds only if it lists every operation
  policies:
  - <<: *deleting
    spec:
      schedule: '@daily'
      matchConstraints:
        resourceRules: [&pods {apiGroups: [''], apiVersions: [v1], resources: [pods]}]
        excludeResourceRules:
        - {<<: *pods, resourceNames: [old], operations: [CREATE, UPDATE, DELETE]}
        - {<<: *pods, resourceNames: [new], operations: ['*']}
  resources: [*old, *new]
  results: [p old pass]

- name: a cleanup policy reads `target`, also in its context, and fails all that it keeps
  policies:
  - &cleanup
    apiVersion: kyverno.io/v2
    kind: ClusterCleanupPolicy
    metadata: {name: p}
    spec: &spec
      schedule: '@hourly'
      match: {any: [{resources: {kinds: [Pod]}}]}
      context: [{name: age, variable: {jmesPath: target.metadata.labels.age}}]
      conditions: {all: [{key: '{{ age }}', operator: Equals, value: old}]}
  resources: *resources
  results: ['p old pass: resource matched', 'p new fail: resource did not match', p odd error, p secret fail]
  prints: ['delete[p/p]']

- name: without conditions it deletes all that is not excluded
  policies: [{<<: *cleanup, spec: {<<: *spec, conditions: null, exclude: {any: [{resources: {names: [old]}}]}}}]
  resources: [*old, *new]
  results: [p old fail, p new pass]

- name: a CleanupPolicy stays in its namespace, and covers the cluster state
  policies: [{<<: *cleanup, kind: CleanupPolicy, metadata: {name: p, namespace: a}}]
  resources: [{<<: *old, metadata: {name: far, namespace: b, labels: {age: old}}}]
  files: {state.yaml: [*old, *new, *secret]}
  args: *state
  results: [p far fail, p old pass]
