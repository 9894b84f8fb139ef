- &base
  name: a ValidatingPolicy covers controllers, with lazy variables and a computed message
  policies:
    - &policy
      apiVersion: policies.kyverno.io/v1
      kind: ValidatingPolicy
      metadata: {name: tags}
      spec: &spec
        matchConstraints: &pods {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}]}
        matchConditions: [{name: not-system, expression: "object.metadata.namespace != 'kube-system'"}]
        variables:
          - {name: unused, expression: object.nothing.here}
          - {name: containers, expression: object.spec.containers}
        validations:
          - expression: "variables.containers.all(c, c.image.contains(':') || c.image in exceptions.allowedImages)"
            messageExpression: "'untagged image in ' + request.name"
  resources: &resources
    - {apiVersion: v1, kind: Pod, metadata: {name: good}, spec: {containers: [{name: a, image: "a:1"}]}}
    - {apiVersion: v1, kind: Pod, metadata: {name: system, namespace: kube-system}, spec: &bad {containers: [{name: a, image: "a:1"}, {name: b, image: b}]}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: *bad}}}
    - {apiVersion: v1, kind: Pod, metadata: {name: empty}, spec: {}}
    - {apiVersion: example.com/v1, kind: Widget, metadata: {name: custom}}
  results: ["good pass: success", system skip, "web fail: untagged image in web", "empty error: error: no such key: containers"]
  prints: ["image: b\n"]

- <<: *base
  name: autogen takes a list of controllers, and --audit-warn softens an audited policy
  policies: [{<<: *policy, spec: {<<: *spec, validationActions: [Audit], autogen: {podControllers: {controllers: [deployments]}}}}]
  args: [--audit-warn]
  results: [good pass, system skip, web warn, empty error]

- <<: *base
  name: exceptions waive a policy, report a pass, or hand it images to allow
  files:
    exceptions.yaml:
      - &exception
        apiVersion: policies.kyverno.io/v1
        kind: PolicyException
        metadata: {name: whole}
        spec: &refs {policyRefs: [{name: tags, kind: ValidatingPolicy}], matchConditions: [{name: only, expression: "object.metadata.name == 'empty'"}]}
      - {<<: *exception, metadata: {name: passing, labels: {polex.kyverno.io/priority: "5"}}, spec: {<<: *refs, reportResult: pass, matchConditions: [{name: only, expression: "request.name == 'system'"}]}}
      - {<<: *exception, metadata: {name: images}, spec: {<<: *refs, images: [b], matchConditions: []}}
      - {<<: *exception, metadata: {name: lapsed}, spec: {<<: *refs, matchConditions: [], expiresAt: "2001-01-01T00:00:00Z"}}
  args: [-e, exceptions.yaml]
  results: [good pass, "system pass: rule is passed due to policy exception: images, passing", "web pass: success", "empty skip: rule is skipped due to policy exception: images, whole"]
  prints: [it expired]

- name: constraints go by plural, name, selectors and the policy's own namespace
  policies:
    - &deny
      apiVersion: policies.kyverno.io/v1beta1
      kind: ValidatingPolicy
      metadata: {name: widgets}
      spec:
        matchConstraints:
          resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: [widgets]}]
          excludeResourceRules: [{apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*"], resourceNames: [spared]}]
          namespaceSelector: {matchLabels: {env: prod}}
          objectSelector: {matchExpressions: [{key: legacy, operator: DoesNotExist}]}
        validations: [{expression: "false", messageExpression: namespaceObject.metadata.name}]
    - <<: *deny
      kind: NamespacedValidatingPolicy
      metadata: {name: local, namespace: lab}
      spec:
        matchConstraints: {resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*"]}]}
        validations: [{expression: "false"}]
  resources:
    - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {env: prod}}}
    - {apiVersion: example.com/v1, kind: Widget, metadata: {name: hit, namespace: shop}}
    - {apiVersion: example.com/v1, kind: Widget, metadata: {name: spared, namespace: shop}}
    - {apiVersion: example.com/v1, kind: Widget, metadata: {name: old, namespace: shop, labels: {legacy: "true"}}}
    - {apiVersion: example.com/v1, kind: Widget, metadata: {name: trial, namespace: lab}}
  results: ["hit fail: shop", "trial fail: CEL expression validation failed at index 0"]

- name: a DELETE has only an old object, and failurePolicy Ignore forgives a broken condition
  policies:
    - <<: *policy
      spec: &on-delete
        matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [DELETE], resources: [pods]}]}
        validations: [{expression: has(object.kind), messageExpression: string(oldObject.metadata.name)}]
    - {<<: *policy, metadata: {name: strict}, spec: {<<: *on-delete, matchConditions: [{name: only, expression: "oldObject.nothing == 1"}]}}
    - {<<: *policy, metadata: {name: lenient}, spec: {matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [DELETE], resources: [pods]}]}, matchConditions: [{name: only, expression: "oldObject.nothing == 1"}], failurePolicy: Ignore, validations: [{expression: "true"}]}}
  resources: {apiVersion: v1, kind: Pod, metadata: {name: gone}}
  args: [-s, request.operation=DELETE]
  results: ["gone fail: gone", gone error, gone skip]

- name: JSON mode reads a payload
  policies:
    - {<<: *policy, spec: {evaluation: {mode: JSON}, validations: [{expression: "object.?replicas.orValue(0) < 3", message: too many}]}}
  resources: {apiVersion: v1, kind: Pod, metadata: {name: pod}}
  files: {plan.json: {replicas: 5}}
  args: [--json, plan.json]
  results: [pod pass, "plan.json fail: too many"]

- name: a runaway expression ends at the cost limit
  policies:
    - {<<: *policy, spec: {matchConstraints: *pods, validations: [{expression: "lists.range(9999).all(a, lists.range(9999).all(b, lists.range(9999).all(c, a + b + c >= size(object))) || true)"}]}}
  resources: {apiVersion: v1, kind: Pod, metadata: {name: pod}}
  results: ["pod error: error: operation cancelled"]

- name: an admission policy runs for each binding and parameter
  policies:
    - apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicy
      metadata: {name: cap}
      spec:
        paramKind: &kind {apiVersion: v1, kind: ConfigMap}
        matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]}
        validations: [&cap {expression: "object.spec.replicas <= int(params.data.most)"}]
    - apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicyBinding
      metadata: {name: cap}
      spec:
        policyName: cap
        validationActions: [Deny]
        paramRef: {selector: {matchLabels: {role: cap}}, parameterNotFoundAction: Deny}
        matchResources: {objectSelector: {matchExpressions: [{key: free, operator: DoesNotExist}]}}
  resources: &deployments
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: small}, spec: {replicas: 2}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: large}, spec: {replicas: 4}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: free, labels: {free: "true"}}, spec: {}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: far, namespace: lab}, spec: {replicas: 1}}
  files: &params
    params.yaml:
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: loose, labels: {role: cap}}, data: {most: "9"}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: tight, labels: {role: cap}}, data: {most: "3"}}
  args: [--parameter-resource, params.yaml]
  results: [cap small pass, "cap large fail: failed expression: object.spec.replicas <=", "cap far error: no params found"]

- name: validate.cel has preconditions and parameters, fails on an error, and obeys the policy's matchConditions
  spec: {webhookConfiguration: {matchConditions: [{name: here, expression: "request.namespace == 'default'"}]}}
  rules:
    - name: r
      match: {any: [{resources: {kinds: [Deployment]}}]}
      celPreconditions: [{name: only, expression: "object.metadata.name != 'small'"}]
      validate: {message: too many, cel: {paramKind: *kind, paramRef: {name: tight, parameterNotFoundAction: Deny}, expressions: [*cap]}}
  resources: *deployments
  files: *params
  args: [--parameter-resource, params.yaml]
  results: ["r small skip: cel preconditions not met", "r large fail: too many", "r free fail: expression 'object.spec.replicas"]

- name: a policy that needs a registry is a skip with a notice, even if it absorbs the error
  policies:
    - {<<: *policy, spec: {matchConstraints: *pods, validations: [{expression: "image.GetMetadata('nginx').registry == 'x' || object.kind == 'Pod'"}]}}
  resources: {apiVersion: v1, kind: Pod, metadata: {name: pod}}
  results: ["pod skip: `nginx` needs a registry"]
  prints: ["notice[needs-registry]"]

- name: an admission policy's rule without operations covers all
  policies:
    - apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicy
      metadata: {name: never}
      spec:
        matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods]}]}
        validations: [{expression: "false"}]
  resources: {apiVersion: v1, kind: Pod, metadata: {name: pod}}
  results: [never pod fail]
