- name: generator.Apply puts objects in a namespace, without management labels
  policies:
  - &policy
    apiVersion: policies.kyverno.io/v1
    kind: GeneratingPolicy
    metadata: {name: p}
    spec: &spec
      matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [namespaces], operations: [CREATE]}]}
      matchConditions: [{name: not-system, expression: object.metadata.name != 'system'}]
      variables:
      - name: map
        expression: >-
          {'apiVersion': dyn('v1'), 'kind': dyn('ConfigMap'), 'metadata': dyn({'name': 'c'}), 'data': dyn({'k': 'new'})}
      generate: [{expression: 'generator.Apply(object.metadata.name, [variables.map])'}]
  resources:
  - &trigger {apiVersion: v1, kind: Namespace, metadata: {name: a}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: system}}
  results: ['p a pass: policy evaluated successfully']
  output: [{kind: Namespace}, {kind: Namespace}, {metadata: {name: c, namespace: a, labels: null}, data: {k: new}}]
  prints: ['generate[p/p]', 'action: create']

- name: an existing target is left alone
  policies: [*policy]
  resources: [*trigger]
  files:
    state.yaml: &stale
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: c
        namespace: a
        labels: {app.kubernetes.io/managed-by: kyverno, generate.kyverno.io/policy-name: p}
      data: {k: old}
  args: &state [--cluster-state, state.yaml]
  results: [p a pass]
  prints: ['action: skip']

- name: synchronize updates it, and keeps the labels that the cluster gave it
  policies: [&synchronized {<<: *policy, spec: {<<: *spec, evaluation: {synchronize: {enabled: true}}}}]
  resources: [*trigger]
  files: {state.yaml: *stale}
  args: *state
  results: [p a pass]
  output: [{kind: Namespace}, {metadata: {labels: {generate.kyverno.io/policy-name: p}}, data: {k: new}}]
  prints: ['action: update']

- name: those labels are no drift
  policies: [*synchronized]
  resources: [*trigger]
  files: {state.yaml: {<<: *stale, data: {k: new}}}
  args: *state
  results: [p a pass]
  prints: ['action: unchanged']

- name: a synchronized target goes with its trigger
  policies: [*synchronized]
  resources: [*trigger]
  files: {state.yaml: *stale}
  args: &deleting [--cluster-state, state.yaml, --set, request.operation=DELETE]
  results: [p a pass]
  prints: ['action: delete']

- name: any other outlives it
  policies: [*policy, {<<: *synchronized, metadata: {name: q}}]
  resources: [*trigger]
  files:
    state.yaml:
    - *stale
    - <<: *stale
      metadata:
        name: other
        namespace: a
        labels: {app.kubernetes.io/managed-by: kyverno, generate.kyverno.io/policy-name: q}
  args: *deleting
  results: [q a pass]

- name: a policy that lists DELETE is triggered by it
  policies:
  - <<: *policy
    spec:
      <<: *spec
      evaluation: {synchronize: {enabled: true}}
      matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [namespaces], operations: [DELETE]}]}
      matchConditions: []
      generate: [{expression: 'generator.Apply(oldObject.metadata.name, [variables.map])'}]
  resources: [*trigger]
  args: [--set, request.operation=DELETE]
  results: [p a pass]
  prints: ['action: create']

- name: generateExisting takes triggers from the cluster state
  policies: [{<<: *policy, spec: {<<: *spec, evaluation: {generateExisting: {enabled: true}}}}]
  resources: [*trigger]
  files: {state.yaml: {apiVersion: v1, kind: Namespace, metadata: {name: b}}}
  args: *state
  results: [p a pass, p b pass]

- name: a generated object is a trigger under --cascade
  policies:
  - *policy
  - <<: *policy
    metadata: {name: q}
    spec:
      matchConstraints: &maps {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [configmaps], operations: [CREATE]}]}
      generate: [{template: {value: '{apiVersion: v1, kind: Secret, metadata: {name: s}, type: (( as written ))}'}}]
  resources: [*trigger]
  args: [--cascade]
  results: [p a pass, q c pass]
  prints: ['type: (( as written ))']

- name: a clone loses what ties it to its source
  policies:
  - <<: *policy
    spec:
      <<: *spec
      generate: [{expression: "generator.Apply(object.metadata.name, [resource.Get('v1', 'secrets', 'vault', 's')])"}]
  resources: [*trigger]
  files:
    state.yaml:
      {apiVersion: v1, kind: Secret, metadata: {name: s, namespace: vault, uid: u, ownerReferences: [{kind: Pod, name: o}]}}
  args: *state
  results: [p a pass]
  output: [{kind: Namespace}, {kind: Secret, metadata: {namespace: a, uid: null, ownerReferences: null}}]

- name: a template splices whole values and interpolates text
  policies:
  - <<: *policy
    spec:
      <<: *spec
      generate:
      - template:
          interpolate: cel
          value: |
            apiVersion: v1
            kind: ConfigMap
            metadata:
              name: (( object.metadata.name ))-(( size(")") + 1 ))
              namespace: (( object.metadata.name ))
              annotations: {shell: '$\((1 + 1))', on: yes}
            data: (( variables.map.data ))
            ---
            (( variables.map ))
  resources: [*trigger]
  results: [p a pass]
  output:
  - {kind: Namespace}
  - {metadata: {name: a-2, namespace: a, annotations: {shell: $((1 + 1)), 'on': 'yes'}}, data: {k: new}}
  - {metadata: {name: c}}

- name: an error generates nothing
  policies:
  - <<: *policy
    spec:
      <<: *spec
      generate:
      - {expression: 'generator.Apply(object.metadata.name, [variables.map])'}
      - {template: {interpolate: cel, value: 'data: (( object.nope ))'}}
  resources: [*trigger]
  results:
  - >-
    p a error: failed to evaluate policy: failed to render generation template: document 1: field "data":
    failed to evaluate placeholder "object.nope": no such key: nope
  output: [{kind: Namespace}]

- name: a namespaced policy stays in its namespace
  policies:
  - <<: *policy
    kind: NamespacedGeneratingPolicy
    metadata: {name: p, namespace: a}
    spec:
      matchConstraints: *maps
      generate:
      - template:
          interpolate: cel
          value: |
            apiVersion: v1
            kind: (( object.data.kind ))
            metadata:
              name: made
              namespace: (( object.data.to ))
  resources:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: own, namespace: a}, data: {kind: Secret, to: ''}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: other, namespace: a}, data: {kind: Secret, to: b}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: wide, namespace: a}, data: {kind: Namespace, to: ''}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: outside, namespace: b}}
  results:
  - p own pass
  - 'p other error: failed to evaluate policy: cross-namespace generation denied'
  - 'p wide error: failed to evaluate policy: cross-scope generation denied'
  prints: ['namespace: a']
