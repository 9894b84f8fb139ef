- name: a label that is no string loses the target its labels, with a notice
  rules:
  - &rule
    name: r
    match: {any: [{resources: {kinds: [Namespace], selector: {matchLabels: {kit: full}}}}]}
    generate: &generate
      {apiVersion: v1, kind: ConfigMap, name: c, namespace: shop, synchronize: true,
       data: {metadata: {labels: {size: '{{ length(request.name) }}', tier: gold}}, data: {k: new}}}
  resources: [&kitted {apiVersion: v1, kind: Namespace, metadata: {name: shop, uid: u1, labels: {kit: full}}}]
  results: [r shop pass]
  output: [{}, {data: {k: new}, metadata: {labels: {size: null, tier: null, generate.kyverno.io/trigger-uid: u1}}}]
  prints: ['`p` generates shop/ConfigMap/c without its labels: `size` must be a string']

- name: a trigger that stops matching loses its synchronized targets
  rules: [*rule, {<<: *rule, name: unsynchronized, generate: {<<: *generate, name: d, synchronize: false}}]
  resources: &bare [{apiVersion: v1, kind: Namespace, metadata: {name: shop}}]
  files: &state
    state.yaml:
    - *kitted
    - &target
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: c
        namespace: shop
        labels: &managed {app.kubernetes.io/managed-by: kyverno, generate.kyverno.io/policy-name: p, generate.kyverno.io/trigger-uid: u1}
      data: {k: old}
  args: &update [--cluster-state, state.yaml, -s, request.operation=UPDATE]
  results: [r shop pass]
  prints: ['action: delete']

- name: so does one that stops meeting the preconditions
  rules:
  - <<: *rule
    match: {any: [{resources: {kinds: [Namespace]}}]}
    preconditions: {all: [{key: "{{ request.object.metadata.labels.kit || '' }}", operator: Equals, value: full}]}
  resources: *bare
  files: *state
  args: *update
  results: [r shop pass]
  prints: ['action: delete']

- name: the same holds for a GeneratingPolicy
  policies: &generating
  - apiVersion: policies.kyverno.io/v1
    kind: GeneratingPolicy
    metadata: {name: p}
    spec:
      evaluation: {synchronize: {enabled: true}}
      matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [namespaces], operations: [CREATE, UPDATE]}]}
      matchConditions: [{name: kit, expression: has(object.metadata.labels) && has(object.metadata.labels.kit)}]
      generate:
      - expression: >-
          generator.Apply('shop', [{'apiVersion': dyn('v1'), 'kind': dyn('ConfigMap'), 'metadata': dyn({'name': 'c'}), 'data': dyn({'k': 'new'})}])
  resources: *bare
  files: *state
  args: *update
  results: [p shop pass]
  prints: ['action: delete']

- name: an update drops the targets that it no longer asks for
  policies: *generating
  resources: [*kitted]
  files: {state.yaml: [*kitted, *target, {<<: *target, metadata: {name: stale, namespace: shop, labels: *managed}}]}
  args: *update
  results: [p shop pass]
  prints: ['action: update', shop/ConfigMap/stale, 'action: delete']

- name: its target carries the uid of a trigger that has one
  policies: *generating
  resources: [*kitted]
  results: [p shop pass]
  output: [{}, {metadata: {labels: *managed}}]

- name: it does not take over a foreign object
  policies: *generating
  resources: [*kitted]
  files: {state.yaml: {<<: *target, metadata: {name: c, namespace: shop}}}
  args: &create [--cluster-state, state.yaml]
  results: [p shop pass]
  output: [{kind: Namespace}]
  prints: ['action: skip', '`p` leaves shop/ConfigMap/c alone']

- name: nor one that it has made for another trigger
  policies: *generating
  resources: [{<<: *kitted, metadata: {name: bank, uid: u2, labels: {kit: full}}}]
  files: *state
  args: *create
  results: [p bank pass]
  output: [{kind: Namespace}]
  prints: ['action: skip']
