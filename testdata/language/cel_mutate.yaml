- name: an apply configuration merges list items by key, and new items come last
  policies:
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: p}
      spec:
        matchConstraints: &pods {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}]}
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'two', tty: true}, Object.spec.containers{name: 'new'}]}}"}}
  resources:
    - &pod {apiVersion: v1, kind: Pod, metadata: {name: a, labels: {app: web}}, spec: {containers: [{name: one, image: i}, {name: two, image: j}], tolerations: [{key: old}]}}
  results:
    - 'a pass: success'
  output: [{spec: {containers: [{name: one}, {name: two, image: j, tty: true}, {name: new}]}}]

- name: an apply configuration needs an object that fits the schema
  policies:
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: p}
      spec:
        matchConstraints: *pods
        mutations:
          - {patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/spec/typo', value: 1}]"}}
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{spec: Object.spec{hostname: 'h'}}"}}
  resources: [*pod]
  results:
    - 'a error: failed to evaluate policy: error applying patch: failed to convert original object to typed object: .spec.typo: field not declared in schema'

- name: an apply configuration must fit the schema
  policies:
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: p0}
      spec:
        matchConstraints: *pods
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{spec: Object.spec{tolerations: []}}"}}
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: p1}
      spec:
        matchConstraints: *pods
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{spec: Object.spec{nodeSelector: {'a': 'b'}}}"}}
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: p2}
      spec:
        matchConstraints: *pods
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{spec: Object.spec{typo: 1}}"}}
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: p3}
      spec:
        matchConstraints: *pods
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{spec: Object.spec{hostPID: 'yes'}}"}}
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: p4}
      spec:
        matchConstraints: *pods
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{spec: Object.spec{hostname: null}}"}}
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: p5}
      spec:
        matchConstraints: *pods
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'x'}, Object.spec.containers{name: 'x'}]}}"}}
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: p6}
      spec:
        matchConstraints: *pods
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{spec: Object.spec{os: Object.os{name: 'linux'}}}"}}
  resources:
    - *pod
  results:
    - 'a error: failed to evaluate policy: error applying patch: invalid ApplyConfiguration: may not mutate atomic arrays, maps or structs: .spec.tolerations'
    - 'a error: failed to evaluate policy: error applying patch: invalid ApplyConfiguration: may not mutate atomic arrays, maps or structs: .spec.nodeSelector'
    - 'a error: failed to evaluate policy: error applying patch: failed to convert patch object to typed object: .spec.typo: field not declared in schema'
    - 'a error: failed to evaluate policy: error applying patch: failed to convert patch object to typed object: .spec.hostPID: expected boolean'
    - 'a error: failed to evaluate policy: error applying patch: failed to convert patch object to typed object: .spec.hostname: a value of type null_type is not converted'
    - 'a error: failed to evaluate policy: error applying patch: failed to convert patch object to typed object: .spec.containers: duplicate entries for key [name="x"]'
    - 'a error: failed to evaluate policy: type mismatch: unexpected type name "Object.os", expected "Object.spec.os"'

- name: a misnamed literal in a branch that is not taken does no harm
  policies:
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: p}
      spec:
        matchConstraints: *pods
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{spec: Object.spec{os: has(object.spec.os) ? dyn(Object.os{}) : dyn(Object.spec.os{name: 'linux'})}}"}}
  resources:
    - *pod
  results:
    - 'a pass: success'
  output: [{spec: {os: {name: linux}}}]

- name: useServerSideApply replaces an atomic list
  policies:
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: p}
      spec:
        matchConstraints: *pods
        evaluation: {useServerSideApply: true}
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{spec: Object.spec{tolerations: [Object.spec.tolerations{key: 'new'}]}}"}}
  resources:
    - *pod
  results:
    - 'a pass: success'
  output: [{spec: {tolerations: [{key: new}]}}]

- name: a custom resource merges as its definition says
  policies:
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: p}
      spec:
        matchConstraints: &widgets {resourceRules: [{apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [widgets]}]}
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{spec: Object.spec{parts: [Object.spec.parts{id: 'a', color: 'red'}]}}"}}
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: q}
      spec:
        matchConstraints: *widgets
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{spec: Object.spec{typo: 1}}"}}
  resources:
    - &widget {apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, spec: {parts: [{id: a, size: 1}]}}
  files:
    state.yaml:
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: widgets.example.com}
      spec:
        group: example.com
        names: {kind: Widget, plural: widgets}
        versions:
          - name: v1
            schema:
              openAPIV3Schema:
                type: object
                properties:
                  spec:
                    type: object
                    properties:
                      parts: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id], items: {type: object}}
  args: [--cluster-state, state.yaml]
  results:
    - 'w pass'
    - 'w error: failed to evaluate policy: error applying patch: failed to convert patch object to typed object: .spec.typo'
  output: [{spec: {parts: [{id: a, size: 1, color: red}]}}]

- name: without its definition, only the maps of a custom resource merge
  policies:
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: p}
      spec:
        matchConstraints: *widgets
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{spec: Object.spec{parts: [Object.spec.parts{id: 'a', color: 'red'}]}}"}}
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: q}
      spec:
        matchConstraints: *widgets
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{spec: Object.spec{size: 2}}"}}
  resources:
    - *widget
  results:
    - 'w error: failed to evaluate policy: error applying patch: how .spec.parts merges is unknown'
    - 'w pass'
  output: [{spec: {size: 2, parts: [{id: a}]}}]

- name: an unmet test withdraws its own patch alone
  policies:
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: p}
      spec:
        matchConstraints: *pods
        mutations:
          - {patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'remove', path: '/spec/tolerations'}, JSONPatch{op: 'test', path: '/kind', value: 'Job'}]"}}
          - {patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/metadata/labels/' + jsonpatch.escapeKey('a/b'), value: 'c'}]"}}
  resources:
    - *pod
  results:
    - 'a pass: success'
  output: [{metadata: {labels: {a/b: c}}, spec: {tolerations: [{key: old}]}}]

- name: an error undoes the mutations before it, whatever the failure policy
  policies:
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: p}
      spec:
        matchConstraints: *pods
        failurePolicy: Ignore
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'x': 'y'}}}"}}
          - {patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/spec/a/b', value: 1}]"}}
  resources:
    - *pod
  results:
    - 'a error: failed to evaluate policy: JSON Patch: add operation does not apply: doc is missing path: "/spec/a/b"'
  output: [{metadata: {labels: {x: null}}}]

- name: object follows the mutations, and a variable keeps its first value
  policies:
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: p}
      spec:
        matchConstraints: *pods
        variables: [{name: app, expression: object.metadata.labels.app}]
        matchConditions: [{name: web, expression: "variables.app == 'web'"}]
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'app': variables.app + '1'}}}"}}
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'seen': variables.app + '-' + object.metadata.labels.app}}}"}}
  resources:
    - *pod
  results:
    - 'a pass: success'
  output: [{metadata: {labels: {app: web1, seen: web-web1}}}]

- name: an admission policy evaluates its variables for each mutation
  policies:
    - apiVersion: admissionregistration.k8s.io/v1beta1
      kind: MutatingAdmissionPolicy
      metadata: {name: p}
      spec:
        matchConstraints: *pods
        variables: [{name: app, expression: object.metadata.labels.app}]
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'app': variables.app + '1'}}}"}}
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'seen': variables.app + '-' + object.metadata.labels.app}}}"}}
  resources:
    - *pod
  results:
    - 'p a pass: mutation is successfully applied'
  output: [{metadata: {labels: {seen: web1-web1}}}]

- name: a false condition skips, and a namespaced policy keeps to its namespace
  policies:
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: p}
      spec:
        matchConstraints: *pods
        matchConditions: [{name: never, expression: 'false'}]
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'x': 'y'}}}"}}
    - apiVersion: policies.kyverno.io/v1
      kind: NamespacedMutatingPolicy
      metadata: {name: q, namespace: other}
      spec:
        matchConstraints: *pods
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'x': 'y'}}}"}}
  resources:
    - *pod
  results:
    - 'a skip'
  output: [{metadata: {labels: {x: null}}}]

- name: autogen moves conditions and apply configurations
  policies:
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: p}
      spec:
        matchConstraints: *pods
        matchConditions: [{name: some, expression: size(object.spec.containers) > 0}]
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{spec: Object.spec{containers: object.spec.containers.map(c, Object.spec.containers{name: c.name, tty: true})}}"}}
  resources:
    - &deployment {apiVersion: apps/v1, kind: Deployment, metadata: {name: d}, spec: {template: {spec: {containers: [{name: one}]}}}}
    - &cron {apiVersion: batch/v1, kind: CronJob, metadata: {name: c}, spec: {jobTemplate: {spec: {template: {spec: {containers: [{name: one}]}}}}}}
  results:
    - 'd pass'
    - 'c pass'
  output:
    - {spec: {template: {spec: {containers: [{name: one, tty: true}]}}}}
    - {spec: {jobTemplate: {spec: {template: {spec: {containers: [{name: one, tty: true}]}}}}}}

- name: autogen moves neither a JSON patch nor Object.metadata
  policies:
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: p}
      spec:
        matchConstraints: *pods
        mutations:
          - {patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/spec/paused', value: true}]"}}
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: q}
      spec:
        matchConstraints: *pods
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'x': 'y'}}}"}}
  resources:
    - *deployment
  results:
    - 'd pass'
    - 'd error: failed to evaluate policy: type mismatch'
  output: [{spec: {paused: true}}]

- name: IfNeeded runs once more after a later change, and is counted once
  policies:
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: p}
      spec:
        matchConstraints: *pods
        reinvocationPolicy: IfNeeded
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'again': object.metadata.labels[?'again'].orValue('') + 'x'}}}"}}
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: q}
      spec:
        matchConstraints: *pods
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'once': object.metadata.labels[?'once'].orValue('') + 'x'}}}"}}
  resources:
    - *pod
  results:
    - 'a pass: success'
    - 'a pass: success'
  output: [{metadata: {labels: {again: xx, once: x}}}]
  prints: ['again: xx']

- name: IfNeeded does not run again for its own change
  policies:
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: p}
      spec:
        matchConstraints: *pods
        reinvocationPolicy: IfNeeded
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'again': object.metadata.labels[?'again'].orValue('') + 'x'}}}"}}
  resources:
    - *pod
  results:
    - 'a pass: success'
  output: [{metadata: {labels: {again: x}}}]

- name: validation sees the second round
  policies:
    - apiVersion: admissionregistration.k8s.io/v1beta1
      kind: MutatingAdmissionPolicy
      metadata: {name: p}
      spec:
        matchConstraints: *pods
        reinvocationPolicy: IfNeeded
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'copy': object.metadata.labels[?'late'].orValue('none')}}}"}}
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: q}
      spec:
        matchConstraints: *pods
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'late': 'here'}}}"}}
    - {apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: v}, spec: {rules: [{name: r, match: {any: [{resources: {kinds: [Pod]}}]}, validate: {pattern: {metadata: {labels: {copy: here}}}}}]}}
  resources:
    - *pod
  results:
    - 'p a pass'
    - 'a pass: success'
    - 'r a pass'

- name: targets are mutated, and their trigger is not
  policies:
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: p}
      spec:
        matchConstraints: *pods
        evaluation: {mutateExisting: {enabled: true}}
        targetMatchConstraints: &maps {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [UPDATE], resources: [configmaps]}]}
        targetMatchConditions: [{name: data, expression: has(object.data)}]
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'owner': request.object.metadata.name + '-' + object.metadata.name}}}"}}
  resources:
    - *pod
  files:
    state.yaml: &state [{apiVersion: v1, kind: ConfigMap, metadata: {name: z, labels: {use: it}}, data: {key: first}}, {apiVersion: v1, kind: ConfigMap, metadata: {name: b, labels: {use: it}}, data: {key: second}}, {apiVersion: v1, kind: ConfigMap, metadata: {name: far, namespace: other}}]
  args: [--cluster-state, state.yaml]
  results:
    - 'a pass: success'
    - 'a pass: success'
    - 'a skip'
  output: [{kind: Pod, metadata: {labels: {owner: null}}}, {metadata: {labels: {owner: a-b}}}, {metadata: {labels: {owner: a-z}}}]

- name: a namespaced policy has targets only in its namespace
  policies:
    - apiVersion: policies.kyverno.io/v1
      kind: NamespacedMutatingPolicy
      metadata: {name: p}
      spec:
        matchConstraints: *pods
        evaluation: {mutateExisting: {enabled: true}}
        targetMatchConstraints: *maps
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'owner': request.object.metadata.name + '-' + object.metadata.name}}}"}}
  resources:
    - *pod
  files:
    state.yaml: *state
  args: [--cluster-state, state.yaml]
  results:
    - 'a pass: success'
    - 'a pass: success'

- name: an expression names the target
  policies:
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: p}
      spec:
        matchConstraints: *pods
        evaluation: {mutateExisting: {enabled: true}}
        targetMatchConstraints: {expression: "resource.Get('v1', 'configmaps', object.metadata.namespace, 'z')"}
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'owner': request.object.metadata.name + '-' + object.metadata.name}}}"}}
  resources:
    - *pod
  files:
    state.yaml: *state
  args: [--cluster-state, state.yaml]
  results:
    - 'a pass: success'
  output: [{kind: Pod}, {metadata: {labels: {owner: a-z}}}]

- name: targets need mutateExisting, and finding none is said
  policies:
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: p}
      spec:
        matchConstraints: *pods
        targetMatchConstraints: *maps
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'owner': request.object.metadata.name + '-' + object.metadata.name}}}"}}
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: q}
      spec:
        matchConstraints: *pods
        evaluation: {mutateExisting: {enabled: true}}
        targetMatchConstraints: *maps
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'owner': request.object.metadata.name + '-' + object.metadata.name}}}"}}
  resources:
    - *pod
  results:
    - 'a skip: the policy has targets'
  prints: ['`q` found no target']

- name: without targets, mutateExisting covers the matching objects of the cluster state
  policies:
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: p}
      spec:
        matchConstraints: *maps
        evaluation: {mutateExisting: {enabled: true}}
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'x': 'y'}}}"}}
  resources:
    - *pod
  files:
    state.yaml: *state
  args: [--cluster-state, state.yaml]
  results:
    - 'z pass'
    - 'b pass'
    - 'far pass'
  output: [{kind: Pod}, {metadata: {labels: {x: 'y'}}}, {metadata: {labels: {x: 'y'}}}, {metadata: {labels: {x: 'y'}}}]

- name: each parameter mutates in turn
  policies:
    - apiVersion: admissionregistration.k8s.io/v1beta1
      kind: MutatingAdmissionPolicy
      metadata: {name: p}
      spec:
        matchConstraints: *pods
        paramKind: {apiVersion: v1, kind: ConfigMap}
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {params.data.key: params.metadata.name}}}"}}
    - apiVersion: admissionregistration.k8s.io/v1beta1
      kind: MutatingAdmissionPolicyBinding
      metadata: {name: b}
      spec: {policyName: p, paramRef: {selector: {matchLabels: {use: it}}}}
  resources:
    - *pod
  files:
    state.yaml: *state
  args: [--cluster-state, state.yaml]
  results:
    - 'p a pass'
  output: [{metadata: {labels: {first: z, second: b}}}]

- name: params.items lists the parameters in the order given
  policies:
    - apiVersion: admissionregistration.k8s.io/v1beta1
      kind: MutatingAdmissionPolicy
      metadata: {name: p}
      spec:
        matchConstraints: *pods
        paramKind: {apiVersion: v1, kind: ConfigMap}
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'all': params.items[0].data.key + params.items[1].data.key}}}"}}
    - apiVersion: admissionregistration.k8s.io/v1beta1
      kind: MutatingAdmissionPolicyBinding
      metadata: {name: b}
      spec: {policyName: p, paramRef: {selector: {matchLabels: {use: it}}}}
  resources:
    - *pod
  files:
    state.yaml: *state
  args: [--cluster-state, state.yaml]
  results:
    - 'p a pass'
  output: [{metadata: {labels: {all: firstsecond}}}]

- name: a missing parameter is an error
  policies:
    - apiVersion: admissionregistration.k8s.io/v1beta1
      kind: MutatingAdmissionPolicy
      metadata: {name: p}
      spec:
        matchConstraints: *pods
        paramKind: {apiVersion: v1, kind: ConfigMap}
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'x': params.data.key}}}"}}
    - apiVersion: admissionregistration.k8s.io/v1beta1
      kind: MutatingAdmissionPolicyBinding
      metadata: {name: b}
      spec: {policyName: p, paramRef: {name: absent}}
  resources:
    - *pod
  results:
    - 'p a error: no params found'

- name: each binding that matches mutates in turn
  policies:
    - apiVersion: admissionregistration.k8s.io/v1beta1
      kind: MutatingAdmissionPolicy
      metadata: {name: p}
      spec:
        matchConstraints: *pods
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'runs': object.metadata.labels[?'runs'].orValue('') + 'x'}}}"}}
    - apiVersion: admissionregistration.k8s.io/v1beta1
      kind: MutatingAdmissionPolicyBinding
      metadata: {name: b}
      spec: {policyName: p, matchResources: {}}
    - apiVersion: admissionregistration.k8s.io/v1beta1
      kind: MutatingAdmissionPolicyBinding
      metadata: {name: c}
      spec: {policyName: p, matchResources: {objectSelector: {matchLabels: {app: web}}}}
    - apiVersion: admissionregistration.k8s.io/v1beta1
      kind: MutatingAdmissionPolicyBinding
      metadata: {name: d}
      spec: {policyName: p, matchResources: {objectSelector: {matchLabels: {app: db}}}}
  resources:
    - *pod
  results:
    - 'p a pass'
  output: [{metadata: {labels: {runs: xx}}}]

- name: the failure policy decides what an error in an admission policy is
  policies:
    - apiVersion: admissionregistration.k8s.io/v1beta1
      kind: MutatingAdmissionPolicy
      metadata: {name: p}
      spec:
        matchConstraints: *pods
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'x': object.nope}}}"}}
    - apiVersion: admissionregistration.k8s.io/v1beta1
      kind: MutatingAdmissionPolicy
      metadata: {name: q}
      spec:
        matchConstraints: *pods
        failurePolicy: Ignore
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'x': object.nope}}}"}}
  resources:
    - *pod
  results:
    - 'p a error: failed to evaluate policy: no such key: nope'
    - 'q a skip: failurePolicy is Ignore'

- name: an empty optional removes a scalar, and leaves a list alone
  policies:
    - apiVersion: admissionregistration.k8s.io/v1beta1
      kind: MutatingAdmissionPolicy
      metadata: {name: p}
      spec:
        matchConstraints: *pods
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{spec: Object.spec{hostname: optional.none(), containers: optional.none()}}"}}
  resources:
    - {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {hostname: h, containers: [{name: one, image: i}]}}
  results:
    - 'p a pass: mutation is successfully applied'
  output: [{spec: {hostname: null, containers: [{name: one}]}}]
