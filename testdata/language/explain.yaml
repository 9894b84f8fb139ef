- name: each classic rule says what decided it
  rules:
    - {name: kind, match: {any: [{resources: {kinds: [Secret]}}]}, validate: &deny {deny: {}}}
    - {name: excluded, match: &pods {any: [{resources: {kinds: [Pod]}}]}, exclude: {any: [{resources: {namespaces: ["def*"]}}]}, validate: *deny}
    - {name: labelled, match: {all: [{resources: {kinds: [Pod], namespaceSelector: {matchLabels: {env: prod}}}}]}, validate: *deny}
    - {name: guarded, match: *pods, preconditions: {all: [{key: "{{ request.object.metadata.name }}", operator: Equals, value: db}]}, validate: *deny}
    - {name: anchored, match: *pods, validate: {pattern: {spec: {containers: [{(name): db, image: "postgres:*"}]}}}}
    - {name: waived, match: *pods, validate: *deny}
    - {name: patch, match: *pods, mutate: {patchStrategicMerge: {spec: {containers: [{(image): "*:latest", tty: true}]}}}}
  resources: &pod {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "app:1"}, {name: side, image: side}]}}
  files:
    e.yaml: {apiVersion: kyverno.io/v2, kind: PolicyException, metadata: {name: grace}, spec: {exceptions: [{policyName: p, ruleNames: [waived]}], match: *pods}}
  args: [-e, e.yaml]
  results: [patch web skip, guarded web skip, anchored web skip, waived web skip]
  explains:
    - 'match.any[0]: `kinds` wants ["Secret"], found "v1/Pod"'
    - 'exclude.any[0]: holds: {"resources":{"namespaces":["def*"]}}'
    - 'match.all[0]: `namespaceSelector` wants {"matchLabels":{"env":"prod"}}, found "no Namespace default'
    - 'variable: `request.object.metadata.name` is "web"'
    - 'preconditions.all[0]: "web" Equals "db" is false'
    - 'pattern: an anchor skips it at `spec.containers[0].(name)`'
    - 'exception: trying `grace`'
    - 'anchor: `(image)` wants "*:latest", found "app:1"'
    - 'result: none, the rule does not apply'

- name: a CEL policy shows the sub-expression that was false, with its values
  policies:
    - &policy
      apiVersion: policies.kyverno.io/v1
      kind: ValidatingPolicy
      metadata: {name: tags}
      spec:
        matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
        variables: [{name: mark, expression: "':'"}]
        validations: [{expression: "object.kind == 'Pod' && object.spec.containers.all(c, c.image.contains(variables.mark))"}]
    - {<<: *policy, metadata: {name: other}, spec: {matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [DELETE], resources: [pods]}]}, validations: [{expression: "true"}]}}
  resources: *pod
  results: [web fail]
  explains:
    - 'variables.mark: `'':''` is ":"'
    - 'because: `c.image.contains(variables.mark)` is false, where `c.image` is "side" and `variables.mark` is ":"'
    - 'constraints: `resourceRules` wants'
