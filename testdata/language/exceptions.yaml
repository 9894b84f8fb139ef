- name: exceptions are listed by namespace, then name, and their own namespace and operations set no limit
  args: [-e, e.yaml]
  rules:
  - &app
    name: app
    match: &pods {any: [{resources: {kinds: [Pod]}}]}
    validate: {pattern: {metadata: {labels: {app: '?*'}}}}
  resources:
  - &web {apiVersion: v1, kind: Pod, metadata: {name: web, labels: {tier: front}}, spec: &spec {containers: [{name: c, image: nginx}]}}
  - &db {<<: *web, metadata: {name: db}}
  files:
    e.yaml:
    - &exception
      apiVersion: kyverno.io/v2
      kind: PolicyException
      metadata: {name: a, namespace: team-b}
      spec: &for-web
        exceptions: [{policyName: p, ruleNames: ['*']}]
        match: {any: [{resources: {names: [web]}}]}
    - {<<: *exception, apiVersion: kyverno.io/v2beta1, metadata: {name: z, namespace: team}}
    - <<: *exception
      metadata: {name: m, namespace: team}
      spec:
        exceptions: [{policyName: p, ruleNames: [app, 'a*']}]
        match: {all: [{resources: {kinds: [Pod], operations: [DELETE]}}, {resources: {names: ['*b'], selector: {matchLabels: {tier: front}}}}]}
  results: ['app web skip: rule is skipped due to policy exceptionsteam/m, team/z, team-b/a', app db fail]

- name: a rule's name does not cover its autogen copies
  args: [-e, e.yaml]
  rules: [*app]
  resources:
  - {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: *spec}}}
  - {apiVersion: batch/v1, kind: CronJob, metadata: {name: web}, spec: {jobTemplate: {spec: {template: {spec: *spec}}}}}
  files:
    e.yaml: {<<: *exception, spec: {<<: *for-web, exceptions: [{policyName: p, ruleNames: [app, autogen-cronjob-*]}]}}
  results: [autogen-app web fail, autogen-cronjob-app web skip]

- name: a Policy is named with its namespace
  args: [-e, e.yaml]
  policies:
  - &policy {apiVersion: kyverno.io/v1, kind: Policy, metadata: {name: p, namespace: default}, spec: {rules: [*app]}}
  - {<<: *policy, metadata: {name: q, namespace: default}}
  resources: [*web]
  files:
    e.yaml:
      <<: *exception
      spec: {<<: *for-web, exceptions: [{policyName: p, ruleNames: [app]}, {policyName: default/q, ruleNames: [app]}]}
  results: [app web fail, app web skip]
  prints: ['warning[unknown-rule]', 'did you mean `default/p`?']

- name: a misspelt rule gets a warning
  args: [-e, e.yaml]
  rules: [*app]
  resources: [*web]
  files:
    e.yaml: {<<: *exception, spec: {<<: *for-web, exceptions: [{policyName: p, ruleNames: [apq]}]}}
  results: [app web fail]
  prints: ['`p` has no rule `apq`', 'did you mean `app`?', '`autogen-RULE`']

- name: every type of rule is waived, but for what is excluded
  args: [-e, e.yaml]
  rules: &every-type
  - {name: label, match: *pods, mutate: {patchStrategicMerge: {metadata: {labels: {seen: once}}}}}
  - *app
  - name: notes
    match: *pods
    generate: {apiVersion: v1, kind: ConfigMap, name: notes, namespace: default, data: {data: {a: b}}}
  resources: [*web, *db]
  files:
    e.yaml: {<<: *exception, spec: {<<: *for-web, match: *pods, exclude: {any: [{resources: {names: [db]}}]}}}
  results: &web-is-waived
  - label web skip
  - app web skip
  - 'notes web skip: rule is skipped due to policy exception team-b/a'
  - label db pass
  - app db fail
  - notes db pass
  output: [{metadata: {labels: {seen: null}}}, {metadata: {labels: {seen: once}}}, {kind: ConfigMap}]
  prints: ['warning[not-in-cluster]']

- name: a generate rule asks its exceptions before its preconditions
  rules:
  - name: notes
    match: *pods
    preconditions: {all: [{key: '{{ request.object.spec.absent }}', operator: Equals, value: a}]}
    generate: {apiVersion: v1, kind: ConfigMap, name: notes, namespace: default, data: {data: {a: b}}}
  resources: [*web, *db]
  files: {e.yaml: {<<: *exception, spec: *for-web}}
  args: [-e, e.yaml]
  results: ['notes web skip: rule is skipped due to policy exception team-b/a', notes db error]

- name: a condition that cannot be evaluated waives nothing, and says so
  args: [-e, e.yaml]
  rules: *every-type
  resources: [*web, *db]
  files:
    e.yaml:
      <<: *exception
      spec:
        <<: *for-web
        match: *pods
        conditions: {any: [], all: [{key: '{{request.object.metadata.labels.tier}}', operator: Equals, value: front}]}
  results: *web-is-waived
  prints: ['warning[exception-condition]: exception `team-b/a` waives nothing']

- name: conditions read the rule's context
  args: [-e, e.yaml]
  rules: [{<<: *app, context: [{name: own, variable: {jmesPath: request.object.metadata.name}}]}]
  resources: [*web, *db]
  files:
    e.yaml: {<<: *exception, spec: {<<: *for-web, match: *pods, conditions: {any: [{key: '{{own}}', operator: Equals, value: db}]}}}
  results: [app web fail, app db skip]

- name: an exception for a user does not apply without one
  args: [-e, e.yaml]
  rules: [*app]
  resources: [*web]
  files:
    e.yaml:
      <<: *exception
      spec: {<<: *for-web, background: false, match: {any: [{resources: {kinds: [Pod]}, subjects: [{kind: User, name: ann}]}]}}
  results: [app web fail]

- name: podSecurity waives controls, not the rule
  args: [-e, e.yaml]
  rules: [{name: pss, match: *pods, validate: {podSecurity: {level: baseline, version: latest}}}]
  resources:
  - {<<: *web, metadata: {name: clean}}
  - {<<: *web, metadata: {name: host}, spec: {<<: *spec, hostPID: true}}
  - {<<: *web, metadata: {name: both}, spec: &both {hostPID: true, containers: [{name: c, image: nginx, securityContext: {privileged: true}}]}}
  - {<<: *web, spec: *both}
  files:
    e.yaml:
    - *exception
    - {<<: *exception, metadata: {name: hosts}, spec: {<<: *for-web, match: *pods, podSecurity: [{controlName: Host Namespaces}]}}
  results:
  - pss clean pass
  - 'pss host skip: rule is skipped due to policy exceptions hosts'
  - 'pss both fail: Validation rule ''pss'' failed. It violates PodSecurity "baseline:latest": (Forbidden reason: privileged'
  - 'pss web skip: rule is skipped due to policy exception team-b/a'

- name: only the exception namespace counts
  args: [-e, e.yaml, --exception-namespace, platform]
  rules: [*app]
  resources: [*web, *db]
  files:
    e.yaml:
    - *exception
    - {<<: *exception, metadata: {name: b, namespace: platform}, spec: {<<: *for-web, match: {any: [{resources: {name: db}}]}}}
  results: [app web fail, app db skip]
  prints: ['exception `team-b/a` is ignored']

- name: a waived mutate-existing rule leaves its targets alone
  args: [-e, e.yaml, --target-resource, t.yaml]
  rules:
  - name: touch
    match: *pods
    mutate:
      targets: [{apiVersion: v1, kind: ConfigMap, name: notes, namespace: default}]
      patchStrategicMerge: {data: {by: '{{request.object.metadata.name}}'}}
  resources: [*web, *db]
  files:
    e.yaml: *exception
    t.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {name: notes, namespace: default}}
  results: [touch web skip, touch db pass]

- name: a verifyImages rule is waived
  args: [-e, e.yaml]
  rules: [{name: digest, match: *pods, verifyImages: [{imageReferences: ['*'], mutateDigest: false, verifyDigest: true, required: false}]}]
  resources: [*web, *db]
  files: {e.yaml: *exception}
  results: ['digest web skip: rule is skipped due to policy exceptions', digest db fail]
