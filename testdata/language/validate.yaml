- name: patterns pass, fail and skip
  rules:
    - {name: holds, match: &pods {any: [{resources: {kinds: [Pod]}}]}, validate: {pattern: {spec: {containers: [{image: "*:*"}]}}}}
    - {name: breaks, match: *pods, validate: {message: pin it, pattern: {spec: {containers: [{image: "!*:latest"}]}}}}
    - {name: unmet, match: *pods, validate: {pattern: {spec: {containers: [{(name): db, image: "postgres:*"}]}}}}
    - {name: exists, match: *pods, validate: {pattern: {spec: {^(containers): [{name: proxy}], X(hostPID): "null"}}}}
  resources: &pod
    apiVersion: v1
    kind: Pod
    metadata: {name: pod}
    spec:
      containers:
        - {name: app, image: "app:1", ports: [{containerPort: 8080}]}
        - {name: proxy, image: "proxy:latest", ports: [{containerPort: 8443}, {containerPort: 22}]}
  results:
    - "holds pod pass: validation rule 'holds' passed."
    - "breaks pod fail: validation error: pin it. rule breaks failed at path /spec/containers/1/image/"
    - unmet pod skip
    - exists pod pass
  prints: ["resources.yaml:13:"]

- name: anyPattern needs one pattern
  rules:
    - {name: one, match: *pods, validate: {anyPattern: [{spec: {hostname: "?*"}}, {metadata: {name: pod}}]}}
    - {name: none, match: *pods, validate: {message: Name it., anyPattern: [{spec: {hostname: "?*"}}, {metadata: {name: x}}]}}
  resources: *pod
  results:
    - "one pod pass: validation rule 'one' anyPattern[1] passed."
    - "none pod fail: validation error: Name it. rule none[0] failed at path /spec/hostname/ rule none[1] failed at path /metadata/name/"

- name: deny joins the messages of its conditions, and points at the offending value
  rules:
    - name: r
      match: *pods
      validate:
        message: bad port
        deny:
          conditions:
            any:
              - {key: "{{ request.object.spec.containers[].ports[].containerPort }}", operator: AnyNotIn, value: 1024-65535, message: too low}
  resources: *pod
  results: ["r pod fail: bad port; too low"]
  prints: ["resources.yaml:16:"]

- name: nested foreach sees both elements
  rules:
    - name: r
      match: *pods
      validate:
        foreach:
          - list: request.object.spec.containers
            foreach:
              - {list: element.ports, preconditions: {all: [{key: "{{ element0.name }}{{ elementIndex1 }}", operator: Equals, value: proxy1}]}, pattern: {containerPort: ">1024"}}
  resources: *pod
  results: ["r pod fail: validation failure: validation failure: validation error: rule r failed at path /containerPort/"]
  prints: ["resources.yaml:16:"]

- name: a foreach that applies to nothing gives no result
  rules:
    - {name: absent, match: *pods, validate: {foreach: [{list: request.object.spec.volumes, deny: {}}]}}
    - name: passed-over
      match: *pods
      validate:
        foreach:
          - list: request.object.spec.containers
            preconditions: {all: [{key: "{{ element.command }}", operator: Equals, value: x}]}
            deny: {}
    - {name: applied, match: *pods, validate: {foreach: [{list: request.object.spec.containers, deny: {}}]}}
  resources: *pod
  results: [applied pod fail]

- &actions
  name: --audit-warn softens rule by rule, and overrides go by namespace
  spec: {validationFailureAction: Enforce}
  rules:
    - {name: inherited, match: *pods, validate: {deny: {}}}
    - {name: audited, match: *pods, validate: {failureAction: Audit, deny: {}}}
    - {name: overridden, match: *pods, validate: {failureAction: Enforce, failureActionOverrides: [{action: Audit, namespaces: ["def*"]}], deny: {}}}
    - {name: strict, match: *pods, validate: {allowExistingViolations: false, deny: {}}}
  resources: *pod
  args: [--audit-warn]
  results: [inherited pod fail, audited pod warn, overridden pod warn, strict pod fail]

- <<: *actions
  name: an UPDATE may keep an enforced violation that it already had
  args: [-s, request.operation=UPDATE]
  results: ["inherited pod skip: skipping the rule evaluation", audited pod fail, overridden pod fail, strict pod fail]

- name: an unscored policy only warns
  annotations: {policies.kyverno.io/scored: "false"}
  rules: [{name: r, match: *pods, validate: {deny: {}}}]
  resources: *pod
  results: ["r pod warn: validation error: rule r failed"]

- name: a null field of a built-in kind is absent
  rules: [{name: r, match: *pods, validate: {pattern: {spec: {X(volumes): "null"}}}}]
  resources: {apiVersion: v1, kind: Pod, metadata: {name: pod}, spec: {volumes: null}}
  results: [r pod pass]

- name: an element that cannot be evaluated is an error, unless a later one fails
  rules:
    - {name: fails, match: *pods, validate: {foreach: [{list: &list request.object.spec.containers, pattern: {name: "{{ element.image }}"}}]}}
    - {name: errs, match: *pods, validate: {foreach: [{list: *list, pattern: {image: "{{ element.image }}"}}]}}
  resources: {apiVersion: v1, kind: Pod, metadata: {name: pod}, spec: {containers: [{name: a}, {name: b, image: c}]}}
  results: [fails pod fail, errs pod error]

- name: a context entry that is not a finite number is an error
  rules:
    - name: r
      match: *pods
      context: [{name: load, variable: {jmesPath: "{mean: [avg(`[]`)]}"}}]
      validate: {deny: {conditions: {all: [{key: "{{ load.mean[0] }}", operator: GreaterThan, value: 1}]}}}
  resources: *pod
  results: [r pod error]

- name: a CEL error names the variable that it came from, and the range that is no list
  rules:
    - name: variable
      match: *pods
      validate: {cel: {variables: [{name: v, expression: object.spec.nothing}], expressions: [{expression: variables.v}]}}
    - {name: range, match: *pods, validate: {cel: {expressions: [{expression: "object.kind.all(i, c, true)"}]}}}
  resources: *pod
  results:
    - "variable pod fail: expression 'variables.v' resulted in error: composited variable \"v\" fails to evaluate: no such key: nothing"
    - "range pod fail: expression 'object.kind.all(i, c, true)' resulted in error: unsupported comprehension range type: types.String"

- name: a number in a string counts as seconds against a duration, but only as the key
  rules:
    - {name: key, match: *pods, validate: {deny: {conditions: {all: [{key: "90", operator: GreaterThan, value: 30s}]}}}}
    - {name: value, match: *pods, validate: {deny: {conditions: {all: [{key: 30s, operator: LessThan, value: "90"}]}}}}
  resources: *pod
  results: [key pod fail, value pod pass]
