- name: a classic rule reads the whole request
  spec: {background: false}
  rules:
  - &show
    name: r
    match: {any: [{resources: {kinds: [Deployment, Namespace, ClusterRole, Deployment/scale, Node/proxy]}}]}
    validate:
      message: >-
        {{request.operation}} {{request.namespace || '-'}} {{request.name}} {{request.kind.group}}/{{request.kind.kind}}
        {{request.requestKind.kind}} {{request.resource.group}}/{{request.requestResource.resource}}
        {{request.subResource || '-'}} {{request.dryRun}} {{request.options.kind || '-'}}
      deny: {}
  resources:
  - {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}
  - &shop {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: view}}
  results:
  - 'r web fail: CREATE default web apps/Deployment Deployment apps/deployments - false CreateOptions'
  - 'r shop fail: CREATE shop shop /Namespace Namespace /namespaces - false CreateOptions'
  - 'r view fail: CREATE - view rbac.authorization.k8s.io/ClusterRole'

- name: a subresource has its own kind, and its parent's resource
  spec: {background: false}
  rules: [*show]
  resources: [{apiVersion: autoscaling/v1, kind: Scale, metadata: {name: web}}]
  files:
    values.yaml:
      subresources: &subresources
      - subresource: {name: deployments/scale, kind: Scale, group: autoscaling, version: v1}
        parentResource: {name: deployments, kind: Deployment, group: apps, version: v1}
      - subresource: {name: nodes/proxy, kind: NodeProxyOptions, version: v1}
        parentResource: {name: nodes, kind: Node, version: v1}
  args: &values [-f, values.yaml]
  results: ['r web fail: CREATE default web autoscaling/Scale Scale apps/deployments scale']

- name: a CONNECT has no options, and a subresource has its parent's scope
  spec: {background: false}
  rules: [{<<: *show, match: {any: [{resources: {kinds: [Node/proxy], operations: [CONNECT]}}]}}]
  resources: [{apiVersion: v1, kind: NodeProxyOptions, metadata: {name: north}}]
  files: {values.yaml: {subresources: *subresources, globalValues: {request.operation: CONNECT}}}
  args: *values
  results: ['r north fail: CONNECT - north /NodeProxyOptions NodeProxyOptions /nodes proxy false -']

- name: a Namespace has its name label, whether it is only named or comes from the values
  rules:
  - name: r
    match:
      any:
      - resources:
          kinds: [ConfigMap]
          namespaceSelector: &by-name {matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [shop, bank]}]}
    validate: {deny: {}}
  resources:
  - &map {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: bank}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: park}}
  files: {values.yaml: {namespaceSelector: [{name: bank, labels: {tier: gold}}]}}
  args: *values
  results: [r a fail, r b fail]

- name: a new Namespace is selected by that label, and Kyverno cannot look it up yet
  policies:
  - &validating
    apiVersion: policies.kyverno.io/v1
    kind: ValidatingPolicy
    metadata: {name: p}
    spec:
      matchConstraints:
        resourceRules: [&namespaces {apiGroups: [''], apiVersions: [v1], resources: [namespaces], operations: ['*']}]
        namespaceSelector: *by-name
      validations: [{expression: namespaceObject == null}]
  resources: [*shop, {apiVersion: v1, kind: Namespace, metadata: {name: park}}]
  results: [shop pass]

- name: it can once the Namespace exists
  policies: [*validating]
  resources: [*shop]
  args: [-s, request.operation=UPDATE]
  results: [shop fail]

- name: the name label is never written to a manifest
  rules:
  - name: r
    match: {any: [{resources: {kinds: [Namespace]}}]}
    mutate: {patchStrategicMerge: {metadata: {labels: {tier: gold}}}}
  resources: [*shop, {apiVersion: v1, kind: Namespace, metadata: {name: park, labels: null}}]
  results: [r shop pass, r park pass]
  output:
  - &golden {metadata: {labels: {tier: gold, kubernetes.io/metadata.name: null}}}
  - *golden

- name: each CEL kind sees a Namespace that is only named
  policies:
  - <<: *validating
    spec:
      matchConstraints: &maps {resourceRules: [{<<: *namespaces, resources: [configmaps]}]}
      validations: &in-shop [{expression: &is-shop "namespaceObject.metadata.labels['kubernetes.io/metadata.name'] == 'shop'"}]
  - <<: *validating
    kind: MutatingPolicy
    metadata: {name: m}
    spec:
      matchConstraints: *maps
      matchConditions: &if-shop [{name: shop, expression: *is-shop}]
      mutations: &mutations [{patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{data: {'a': 'b'}}"}}]
  - <<: *validating
    kind: DeletingPolicy
    metadata: {name: d}
    spec: {matchConstraints: *maps, schedule: '@daily', conditions: *if-shop}
  - &admission
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata: {name: v}
    spec:
      matchConstraints: *maps
      matchConditions: [{name: not-yet-loaded, expression: namespaceObject == null}]
      validations: *in-shop
  resources: [*map]
  results: [a pass, v a pass, a pass, d a pass]

- name: the old object of a CREATE is empty in Kyverno's kinds, and null in Kubernetes'
  policies:
  - <<: *validating
    spec: {matchConstraints: *maps, validations: [{expression: 'oldObject == {} && request.oldObject == null'}]}
  - <<: *validating
    kind: MutatingPolicy
    metadata: {name: m}
    spec:
      matchConstraints: *maps
      matchConditions: [{name: new, expression: 'oldObject == {} && request.oldObject == {}'}]
      mutations: *mutations
  - <<: *admission
    spec: {matchConstraints: *maps, validations: [{expression: oldObject == null}]}
  resources: [*map]
  results: [a pass, v a pass, a pass]

- name: so is the object of a DELETE
  policies:
  - <<: *validating
    spec: {matchConstraints: *maps, validations: [{expression: 'object == {} && has(oldObject.kind)'}]}
  - <<: *admission
    spec: {matchConstraints: *maps, validations: [{expression: object == null}]}
  resources: [*map]
  args: [-s, request.operation=DELETE]
  results: [v a pass, a pass]

- name: a MutatingPolicy that is off at admission changes only what exists
  policies:
  - <<: *validating
    kind: MutatingPolicy
    spec:
      matchConstraints: *maps
      evaluation: {admission: {enabled: false}, mutateExisting: {enabled: true}}
      mutations: *mutations
  resources: [*map]
  files: {state.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {name: old, namespace: shop}}}
  args: [--cluster-state, state.yaml]
  results: [a skip, old pass]
  output: [{metadata: {name: a}, data: null}, {metadata: {name: old}, data: {a: b}}]

- name: autogen covers the custom controllers that the annotation names
  annotations: {pod-policies.kyverno.io/autogen-controllers: 'Job,Fleet'}
  rules:
  - name: m
    match: &pods {any: [{resources: {kinds: [Pod]}}]}
    mutate: {patchStrategicMerge: {spec: {hostIPC: false}}}
  - {name: v, match: *pods, validate: {pattern: {spec: {hostPID: false}}}}
  resources:
  - &fleet {apiVersion: ships.example/v1, kind: Fleet, metadata: {name: f}, spec: {template: {spec: {hostPID: true}}}}
  - {<<: *fleet, kind: Convoy}
  results: [autogen-m f pass, autogen-v f fail]
  output: [{spec: {template: {spec: {hostIPC: false}}}}, {spec: {template: {spec: {hostIPC: null}}}}]

- name: a CEL policy that names a custom controller is told that it has no copy
  policies:
  - <<: *validating
    spec:
      matchConstraints: {resourceRules: [{<<: *namespaces, resources: [pods]}]}
      autogen: {podControllers: {controllers: [jobs, fleets]}}
      validations: [{expression: 'false'}]
  resources: [*fleet]
  results: []
  prints: ['`fleets` gets no autogen copy']

- name: any exception skips a policy that deletes or verifies images
  policies:
  - {<<: *validating, kind: DeletingPolicy, metadata: {name: d}, spec: {schedule: '@daily', matchConstraints: &all-pods {resourceRules: [{<<: *namespaces, resources: [pods]}]}}}
  - <<: *validating
    kind: ImageValidatingPolicy
    metadata: {name: i}
    spec:
      matchConstraints: *all-pods
      matchConditions: [{name: only-a, expression: object.metadata.name == 'a'}]
      attestors: []
      validations: [{expression: 'false'}]
  resources:
  - &pod {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: c, image: shop.example/c}]}}
  - {<<: *pod, metadata: {name: b}}
  files:
    exception.yaml:
      apiVersion: policies.kyverno.io/v1
      kind: PolicyException
      metadata: {name: e, namespace: default}
      spec:
        policyRefs: [{name: d, kind: DeletingPolicy}, {name: i, kind: ImageValidatingPolicy}]
        images: [shop.example/c]
        reportResult: pass
  args: [-e, exception.yaml]
  results: ['i a skip: rule is skipped due to policy exception', d a skip, d b skip]
