# A policy passes if all its expressions are true.
- name: resource reads the cluster state
  policies:
    - apiVersion: policies.kyverno.io/v1
      kind: ValidatingPolicy
      metadata: {name: a-get}
      spec:
        matchConstraints: &services
          resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [services]}]
        validations:
          - expression: "resource.Get('v1', 'configmaps', 'shop', 'web').data.a == '1'"
          - expression: "dyn(resource.get('v1', 'configmaps', 'bank', 'web')) == null"
          - expression: "resource.Get('v1', 'namespaces', '', 'shop').metadata.name == 'shop'"
          - expression: "dyn(resource.Get('v1', 'namespaces', 'shop', 'shop')) == null"
          - expression: "resource.Get('apps/v1', 'deployments/scale', 'shop', 'web').spec.replicas == 3"
          - expression: "resource.Get(resource.ToGVR('x.io/v1', 'Widget'), '', 'one').size == 1"
          - expression: "dyn(resource.Get('x.io/v1', 'gadgets', '', 'one')) == null"
    - apiVersion: policies.kyverno.io/v1
      kind: ValidatingPolicy
      metadata: {name: b-list}
      spec:
        matchConstraints: *services
        validations:
          - expression: "resource.List('v1', 'configmaps', '').items.map(map, map.metadata.name) == ['far', 'db', 'web']"
          - expression: "size(resource.list('v1', 'configmaps', 'shop').items) == 2"
          - expression: "size(resource.List(resource.toGVR('v1', 'ConfigMap'), '', {'tier': 'front'}).items) == 1"
          - expression: "resource.List('v1', 'secrets', 'shop').items == []"
    - apiVersion: policies.kyverno.io/v1
      kind: ValidatingPolicy
      metadata: {name: c-unknown}
      spec:
        matchConstraints: *services
        validations:
          - expression: "resource.List('x.io/v1', 'gadgets', '').items == []"
    - apiVersion: policies.kyverno.io/v1
      kind: NamespacedValidatingPolicy
      metadata: {name: d-confined, namespace: shop}
      spec:
        matchConstraints: *services
        validations:
          - expression: "resource.Get('v1', 'configmaps', 'web').data.a == '1' && dyn(resource.Get('v1', 'configmaps', 'far')) == null"
          - expression: "size(resource.List('v1', 'configmaps').items) == 2"
          - expression: "size(resource.List(resource.ToGVR('v1', 'ConfigMap'), {'tier': 'front'}).items) == 1"
    - apiVersion: policies.kyverno.io/v1
      kind: NamespacedValidatingPolicy
      metadata: {name: e-outside, namespace: shop}
      spec:
        matchConstraints: *services
        validations:
          - expression: "dyn(resource.Get('v1', 'configmaps', 'bank', dyn('far'))) != null"
  resources:
    - &service {apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}}
  files:
    state.yaml:
      - {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: web, namespace: shop, labels: {tier: front}}, data: {a: "1"}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: db, namespace: shop}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: far, namespace: bank}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}, spec: {replicas: 3}}
      - {apiVersion: x.io/v1, kind: Widget, metadata: {name: one}, size: 1}
  args: [--cluster-state, state.yaml]
  results: ["web pass", "web pass", "web error", "web pass", "web error"]

- name: the context file answers what needs a network
  policies:
    - apiVersion: policies.kyverno.io/v1
      kind: ValidatingPolicy
      metadata: {name: a-http}
      spec:
        matchConstraints: *services
        validations:
          - expression: "http.Get('https://svc.invalid/a').body.ok && http.get('https://svc.invalid/a', {'k': 'v'}).ok"
          - expression: "http.Client('').Post('https://svc.invalid/a', {}).statusCode == 403"
          - expression: "http.post('https://svc.invalid/a', 1, {}).body == 'denied'"
          - expression: "resource.Post('authentication.k8s.io/v1', 'tokenreviews', {}).status.authenticated == true"
    - apiVersion: policies.kyverno.io/v1
      kind: ValidatingPolicy
      metadata: {name: b-global}
      spec:
        matchConstraints: *services
        validations:
          - expression: "globalContext.Get('limits').most == 3 && globalContext.get('limits', 'most') == 3"
          - expression: "globalContext.Get('services', '')[0].metadata.name == 'web'"
          - expression: "globalContext.Get('absent') == null"
    - apiVersion: policies.kyverno.io/v1
      kind: ValidatingPolicy
      metadata: {name: c-projection}
      spec:
        matchConstraints: *services
        validations:
          - expression: "globalContext.Get('limits', 'least') == 1"
    - apiVersion: policies.kyverno.io/v1
      kind: ValidatingPolicy
      metadata: {name: d-image}
      spec:
        matchConstraints: *services
        validations:
          - expression: "image.GetMetadata('nginx').config.os == 'linux' && image.getMetadata('nginx:latest').registry == 'docker.io'"
    - apiVersion: policies.kyverno.io/v1
      kind: NamespacedValidatingPolicy
      metadata: {name: e-confined, namespace: shop}
      spec:
        matchConstraints: *services
        validations:
          - expression: "http.Get('https://svc.invalid/b').ok == true"
  resources: [*service]
  files:
    state.yaml:
      - apiVersion: kyverno.io/v2
        kind: GlobalContextEntry
        metadata: {name: services}
        spec: {kubernetesResource: {version: v1, resource: services}}
    context.yaml:
      apiVersion: cli.kyverno.io/v1alpha1
      kind: Context
      spec:
        apiCallResponses:
          - {url: "https://svc.invalid/a", method: GET, response: {body: {ok: true}}}
          - {url: "https://svc.invalid/a", method: POST, response: {statusCode: 403, body: denied}}
          - {urlPath: /apis/authentication.k8s.io/v1/tokenreviews, response: {body: {status: {authenticated: true}}}}
        globalContextEntries: [{name: limits, data: {most: 3}}]
        images: [{image: nginx, resolvedImage: nginx, registry: docker.io, repository: nginx, config: {os: linux}}]
  args: [--cluster-state, state.yaml, --context-file, context.yaml]
  results: ["web pass", "web pass", "web error", "web pass", "web error"]

- name: authorizer and access reviews follow RBAC
  policies:
    - apiVersion: policies.kyverno.io/v1
      kind: ValidatingPolicy
      metadata: {name: a-roles}
      spec:
        matchConstraints: *services
        validations:
          - expression: "authorizer.group('').resource('pods').namespace('shop').check('get').allowed()"
          - expression: "!authorizer.group('').resource('pods').namespace('bank').check('get').allowed()"
          - expression: "!authorizer.group('').resource('pods').check('get').allowed()"
          - expression: "!authorizer.group('').resource('pods').namespace('shop').check('delete').allowed()"
          - expression: "!authorizer.group('').resource('pods').subresource('exec').namespace('shop').check('get').allowed()"
          - expression: "authorizer.group('').resource('pods').subresource('status').namespace('shop').check('get').allowed()"
          - expression: "authorizer.group('').resource('pods').namespace('shop').fieldSelector('a=b').labelSelector('c').check('get').allowed()"
          - expression: "authorizer.requestResource.check('approve').allowed()"
          - expression: "!authorizer.requestResource.name('other').check('approve').allowed()"
          - expression: "authorizer.requestResource.check('approve').reason() == 'RBAC: allowed by RoleBinding \"own/shop\" of Role \"own\" to User \"jane\"'"
          - expression: "!authorizer.requestResource.check('x').errored() && authorizer.requestResource.check('x').error() == ''"
    - apiVersion: policies.kyverno.io/v1
      kind: ValidatingPolicy
      metadata: {name: b-aggregated}
      spec:
        matchConstraints: *services
        validations:
          - expression: "authorizer.path('/healthz/ready').check('get').allowed() && !authorizer.path('/metrics').check('get').allowed()"
    - apiVersion: policies.kyverno.io/v1
      kind: ValidatingPolicy
      metadata: {name: c-accounts}
      spec:
        matchConstraints: *services
        validations:
          - expression: "authorizer.serviceAccount('shop', 'robot').group('apps').resource('deployments').namespace('shop').check('delete').allowed()"
          - expression: "!authorizer.serviceAccount('shop', 'robot').path('/healthz/ready').check('get').allowed()"
          - expression: "authorizer.serviceAccount('bank', 'robot').group('').resource('pods').namespace('shop').check('get').reason().endsWith('\"gone\" not found')"
    - apiVersion: policies.kyverno.io/v1
      kind: ValidatingPolicy
      metadata: {name: d-review}
      spec:
        matchConstraints: *services
        validations:
          - expression: "resource.Post('authorization.k8s.io/v1', 'subjectaccessreviews', {'spec': {'groups': dyn(['system:masters']), 'nonResourceAttributes': dyn({'path': '/', 'verb': 'get'})}}).status.allowed == true"
          - expression: "resource.Post('authorization.k8s.io/v1', 'subjectaccessreviews', {'spec': {'groups': dyn(['staff']), 'nonResourceAttributes': dyn({'path': '/', 'verb': 'get'})}}).status.allowed == false"
    - apiVersion: policies.kyverno.io/v1
      kind: ValidatingPolicy
      metadata: {name: e-empty-path}
      spec:
        matchConstraints: *services
        validations:
          - expression: "authorizer.path(' ').check('get').allowed()"
    - apiVersion: policies.kyverno.io/v1
      kind: ValidatingPolicy
      metadata: {name: f-bad-account}
      spec:
        matchConstraints: *services
        validations:
          - expression: "authorizer.serviceAccount('a.b', 'c').path('/').check('get').allowed()"
  resources: [*service]
  files:
    user.yaml: {apiVersion: cli.kyverno.io/v1alpha1, kind: UserInfo, userInfo: {username: jane, groups: [staff]}}
    state.yaml:
      - apiVersion: &rbac rbac.authorization.k8s.io/v1
        kind: Role
        metadata: {name: own, namespace: shop}
        rules:
          - {apiGroups: [""], resources: [pods, "*/status"], verbs: [get]}
          - {apiGroups: ["*"], resources: [services], resourceNames: [web], verbs: [approve]}
      - apiVersion: *rbac
        kind: ClusterRole
        metadata: {name: outer, labels: {part: outer}}
        aggregationRule: {clusterRoleSelectors: [{matchLabels: {part: middle}}]}
      - apiVersion: *rbac
        kind: ClusterRole
        metadata: {name: middle, labels: {part: middle}}
        aggregationRule: {clusterRoleSelectors: [{matchLabels: {part: outer}}, {matchLabels: {part: inner}}]}
      - {apiVersion: *rbac, kind: ClusterRole, metadata: {name: inner, labels: {part: inner}}, rules: [{nonResourceURLs: [/healthz/*], verbs: ["*"]}]}
      - {apiVersion: *rbac, kind: ClusterRole, metadata: {name: apart}, rules: [{nonResourceURLs: ["*"], verbs: ["*"]}]}
      - apiVersion: *rbac
        kind: RoleBinding
        metadata: {name: own, namespace: shop}
        roleRef: {kind: Role, name: own}
        subjects: [{kind: User, name: jane}]
      - apiVersion: *rbac
        kind: RoleBinding
        metadata: {name: robot, namespace: shop}
        roleRef: {kind: ClusterRole, name: cluster-admin}
        subjects: [{kind: ServiceAccount, name: robot}]
      - apiVersion: *rbac
        kind: ClusterRoleBinding
        metadata: {name: staff}
        roleRef: {kind: ClusterRole, name: outer}
        subjects: [{kind: Group, name: staff}]
      - apiVersion: *rbac
        kind: ClusterRoleBinding
        metadata: {name: bank}
        roleRef: {kind: ClusterRole, name: gone}
        subjects: [{kind: Group, name: "system:serviceaccounts:bank"}]
  args: [--cluster-state, state.yaml, --userinfo, user.yaml]
  results: ["web pass", "web pass", "web pass", "web pass", "web error", "web error"]
