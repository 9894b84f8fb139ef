- name: a policy gets the object in the version that it names
  policies:
  - &admission
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata: {name: p}
    spec: &spec
      matchConstraints: &for-v2
        resourceRules: [&v2 {apiGroups: [autoscaling], apiVersions: [v2], resources: [horizontalpodautoscalers], operations: [CREATE]}]
      validations:
      - expression: object.apiVersion == 'autoscaling/v2' && object.spec.metrics[0].resource.target.averageUtilization == 40
      - expression: request.kind.version + request.resource.version + request.requestKind.version == 'v2v2v1'
  - &validating {<<: *admission, apiVersion: policies.kyverno.io/v1, kind: ValidatingPolicy, metadata: {name: k}}
  resources:
  - &old {apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: a}, spec: {targetCPUUtilizationPercentage: 40}}
  - {<<: *old, apiVersion: autoscaling/v2beta1, metadata: {name: removed}}
  results: [p a pass, a pass]

- name: not under Exact, and not for a version that is no longer served
  policies:
  - {<<: *admission, metadata: {name: exact}, spec: {<<: *spec, matchConstraints: {<<: *for-v2, matchPolicy: Exact}}}
  - {<<: *admission, metadata: {name: gone}, spec: {<<: *spec, matchConstraints: {resourceRules: [{<<: *v2, apiVersions: [v2beta2]}]}}}
  - *admission
  resources: [*old]
  results: [p a pass]

- name: the API server also excludes an equivalent version, and Kyverno does not
  policies:
  - <<: *admission
    spec: &excluding
      matchConstraints: {resourceRules: [{<<: *v2, apiVersions: ['*']}], excludeResourceRules: [*v2]}
      validations: &never [{expression: 'false'}]
  - {<<: *validating, spec: *excluding}
  resources: [*old]
  results: [a fail]

- name: a binding has its own matchPolicy
  policies:
  - *admission
  - &binding
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicyBinding
    metadata: {name: b}
    spec: {policyName: p, validationActions: [Deny], matchResources: *for-v2}
  - {<<: *admission, metadata: {name: q}}
  - {<<: *binding, metadata: {name: c}, spec: {policyName: q, validationActions: [Deny], matchResources: {<<: *for-v2, matchPolicy: Exact}}}
  resources: [*old]
  results: [p a pass]

- name: a mutation is converted back, and loses nothing that the other version lacks
  policies:
  - <<: *validating
    kind: MutatingPolicy
    spec:
      matchConstraints: {resourceRules: [{<<: *v2, apiVersions: [v1]}]}
      mutations:
      - {patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/spec/minReplicas', value: 2}]"}}
  resources: [{<<: *old, apiVersion: autoscaling/v2, spec: {metrics: &metrics [{type: Pods, pods: {metric: {name: load}}}]}}]
  results: [a pass]
  output: [{apiVersion: autoscaling/v2, spec: {minReplicas: 2, metrics: *metrics}}]

- name: an Event is one resource in two groups
  policies:
  - <<: *admission
    spec:
      matchConstraints: {resourceRules: [{<<: *v2, apiGroups: [events.k8s.io], apiVersions: [v1], resources: [events]}]}
      validations: [{expression: object.note == 'hello'}]
  resources: [{apiVersion: v1, kind: Event, metadata: {name: e}, message: hello}]
  results: [p e pass]

- name: without its definition, another version of a custom kind gets a notice
  policies: &for-ships
  - {<<: *admission, spec: {validations: *never, matchConstraints: {resourceRules: [{<<: *v2, apiGroups: [sea.example], resources: [ships]}]}}}
  resources: &ships [{apiVersion: sea.example/v1, kind: Ship, metadata: {name: s}}]
  results: []
  prints: ['`p` does not check a Ship in `sea.example/v1`']

- name: with it the policy runs, with a notice if a webhook would convert
  policies: *for-ships
  resources: *ships
  files:
    state.yaml:
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: ships.sea.example}
      spec:
        group: sea.example
        names: {kind: Ship, plural: ships}
        versions: [{name: v1, served: true}, {name: v2, served: false}]
        conversion: {strategy: Webhook}
  args: [--cluster-state, state.yaml]
  results: [p s fail]
  prints: [conversion webhook]
