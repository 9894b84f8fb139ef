- &base
  name: a Pod rule covers controllers, with paths moved in patterns and messages
  rules:
    - &rule
      name: no-host
      match: &pods {any: [{resources: {kinds: [Pod]}}]}
      validate: {message: "host {{ request.object.spec.hostname }}", pattern: {spec: {hostNetwork: false}}}
  resources:
    - {apiVersion: v1, kind: Pod, metadata: {name: pod}, spec: &spec {hostname: h, hostNetwork: true}}
    - &web {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: *spec}}}
    - {apiVersion: example.com/v1, kind: Job, metadata: {name: custom}, spec: {template: {spec: *spec}}}
    - {apiVersion: batch/v1beta1, kind: CronJob, metadata: {name: nightly}, spec: {jobTemplate: {spec: {template: {spec: *spec}}}}}
  results:
    - "no-host pod fail: validation error: host h. rule no-host failed at path /spec/hostNetwork/"
    - "autogen-no-host web fail: validation error: host h. rule autogen-no-host failed at path /spec/template/spec/hostNetwork/"
    - "autogen-cronjob-no-host nightly fail: validation error: host h."

- <<: *base
  name: the annotation picks controllers
  annotations: {pod-policies.kyverno.io/autogen-controllers: "Job,CronJob"}
  results: [no-host pod fail, autogen-cronjob-no-host nightly fail]

- <<: *base
  name: one rule with names turns autogen off for the policy
  rules: [*rule, {name: other, match: {any: [{resources: {kinds: [Secret], names: [x]}}]}, validate: {deny: {}}}]
  results: [no-host pod fail]

- name: a copy's name is cut at 63 bytes, and its patch lands in the template
  rules:
    - name: a-rule-with-a-name-that-is-long-enough-to-be-cut-by-the-prefix
      match: *pods
      mutate: {patchStrategicMerge: {metadata: {labels: {seen: "true"}}}}
  resources: *web
  results: [autogen-a-rule-with-a-name-that-is-long-enough-to-be-cut-by-the web pass]
  output: [{metadata: {labels: null}, spec: {template: {metadata: {labels: {seen: "true"}}}}}]
