- &selector
  name: a namespace selector reads Namespace objects, and the cluster state is not checked
  rules:
    - name: prod
      match: {any: [{resources: {kinds: [ConfigMap], namespaceSelector: {matchLabels: {env: prod}}}}]}
      validate: {deny: {}}
  resources:
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: in-shop, namespace: shop}}
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: in-lab, namespace: lab}}
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: in-mall, namespace: mall}}
    - {apiVersion: v1, kind: Namespace, metadata: {name: lab, labels: {env: dev}}}
    - {apiVersion: v1, kind: Namespace, metadata: {name: mall, labels: {env: prod}}}
  files:
    state/dump.yaml:
      apiVersion: v1
      kind: List
      items:
        - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {env: prod}}}
        - {apiVersion: v1, kind: Namespace, metadata: {name: lab, labels: {env: prod}}}
        - {apiVersion: v1, kind: ConfigMap, metadata: {name: unchecked, namespace: shop}}
    values.yaml: {namespaceSelector: [{name: mall, labels: {env: dev}}]}
  args: [--cluster-state, state]
  results: [prod in-shop fail, prod in-mall fail]

- <<: *selector
  name: a values file wins over a Namespace object
  args: [--cluster-state, state, -f, values.yaml]
  results: [prod in-shop fail]

- name: under UPDATE the existing object is the old one, and a new violation is not waived
  rules:
    - name: immutable
      match: {any: [{resources: {kinds: [ConfigMap]}}]}
      validate:
        failureAction: Enforce
        message: "was {{ request.oldObject.data.zone }}"
        deny: {conditions: {all: [{key: "{{ request.object.data.zone }}", operator: NotEquals, value: "{{ request.oldObject.data.zone }}"}]}}
  resources:
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: moved}, data: {zone: west}}
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: new}, data: {zone: west}}
  files: {state.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {name: moved, namespace: default}, data: {zone: east}}}
  args: [--cluster-state, state.yaml, -s, request.operation=UPDATE]
  results: ["immutable moved fail: was east", immutable new pass]

- &scope
  name: a CRD gives a custom kind its scope
  rules: [{name: r, match: {any: [{resources: {kinds: [Planet]}}]}, validate: {message: "in <{{ request.namespace }}>", deny: {}}}]
  resources: &mars {apiVersion: example.com/v1, kind: Planet, metadata: {name: mars}}
  files:
    crds.yaml: &crd
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: planets.example.com}
      spec: {group: example.com, scope: Cluster, names: {kind: Planet, plural: planets}, versions: [{name: v1}]}
  args: [--crd-paths, crds.yaml]
  results: ["r mars fail: in <>"]

- <<: *scope
  name: a CRD among the inputs counts too, wherever it stands
  resources: [*mars, *crd]
  args: []

- <<: *scope
  name: without a CRD a custom kind is namespaced
  args: []
  results: ["r mars fail: in <default>"]
