- name: kinds take a group, a version and wildcards
  rules:
    - {name: full, match: {any: [{resources: {kinds: [apps/v1/Deployment]}}]}, validate: &deny {deny: {}}}
    - {name: version, match: {any: [{resources: {kinds: [v2/Deployment]}}]}, validate: *deny}
    - {name: wild, match: {any: [{resources: {kinds: ["Config*"]}}]}, validate: *deny}
  resources:
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}
    - &settings {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: shop, labels: {tier: gold}, annotations: {owner: ops-eu}}}
  results: [full web fail, wild settings fail]

- name: all needs every filter, and exclude takes away
  rules:
    - name: both
      match: {all: [{resources: {kinds: [ConfigMap], names: ["set*"]}}, {resources: {kinds: [ConfigMap], annotations: {owner: "ops-*"}}}]}
      validate: *deny
    - name: selected
      match: {any: [{resources: {kinds: [ConfigMap], selector: {matchLabels: {tier: "g*"}}}}]}
      validate: *deny
    - name: outside-shop
      match: &maps {any: [{resources: {kinds: [ConfigMap]}}]}
      exclude: {any: [{resources: {namespaces: ["sh?p"]}}]}
      validate: *deny
  resources: [*settings, &plain {apiVersion: v1, kind: ConfigMap, metadata: {name: set-plain}}]
  results: [both settings fail, selected settings fail, outside-shop set-plain fail]

- name: a Namespace matches `namespaces` by its name, and a cluster-scoped object is in no namespace
  rules:
    - {name: r, match: {any: [{resources: {kinds: [Namespace, ClusterRole], namespaces: [shop, default]}}]}, validate: *deny}
  resources:
    - {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: reader}}
  results: [r shop fail]

- name: a Policy keeps to its namespace, and -n places resources that name none
  policies:
    - {apiVersion: kyverno.io/v2beta1, kind: Policy, metadata: {name: p, namespace: lab}, spec: {rules: [{name: r, match: *maps, validate: {deny: {}}}]}}
  resources: [*settings, *plain]
  args: [-n, lab]
  results: [r set-plain fail]

- name: namespace labels, operation and subresources come from the values file
  spec: {background: false}
  rules:
    - name: labelled
      match: {any: [{resources: {kinds: [ConfigMap], operations: [DELETE], namespaceSelector: {matchLabels: {env: prod}}}}]}
      validate: *deny
    - {name: created, match: {any: [{resources: {kinds: [ConfigMap], operations: [CREATE]}}]}, validate: *deny}
    - {name: exec, match: {any: [{resources: {kinds: [Pod/exec]}}]}, validate: *deny}
  resources: [*settings, *plain, {apiVersion: v1, kind: PodExecOptions, metadata: {name: shell}}]
  files:
    values.yaml:
      globalValues: {request.operation: DELETE}
      namespaceSelector: [{name: shop, labels: {env: prod}}]
      subresources:
        - subresource: {name: pods/exec, kind: PodExecOptions, version: v1}
          parentResource: {name: pods, kind: Pod, version: v1}
  args: [-f, values.yaml]
  results: [labelled settings fail, exec shell fail]

- &users
  name: without a user, match ignores subjects and exclude excludes nobody
  spec: {background: false}
  rules:
    - {name: admins, match: {any: [{resources: {kinds: [ConfigMap]}, clusterRoles: [admin]}]}, validate: *deny}
    - {name: robots, match: {any: [{resources: {kinds: [ConfigMap]}, subjects: [{kind: ServiceAccount, namespace: ci, name: "bot*"}]}]}, validate: {message: "{{ serviceAccountName }}", deny: {}}}
    - {name: not-ops, match: *maps, exclude: {any: [{subjects: [{kind: Group, name: ops}]}]}, validate: *deny}
  resources: *plain
  results: [admins set-plain fail, robots set-plain fail, not-ops set-plain fail]

- <<: *users
  name: with a user, roles and subjects count
  files: {user.yaml: {clusterRoles: [view], userInfo: {username: "system:serviceaccount:ci:bot-7", groups: [ops]}}}
  args: [-u, user.yaml]
  results: ["robots set-plain fail: bot-7"]

- name: applyRules One stops at the first rule that applies
  spec: {applyRules: One}
  rules:
    - {name: skipped, match: *maps, preconditions: {all: [{key: a, operator: Equals, value: b}]}, validate: *deny}
    - {name: first, match: *maps, validate: *deny}
    - {name: second, match: *maps, validate: *deny}
  resources: *plain
  results: ["skipped set-plain skip: preconditions not met", first set-plain fail]
