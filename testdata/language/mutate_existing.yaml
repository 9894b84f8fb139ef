- &base
  name: targets go by selector, context and preconditions, and each gets a result and a diff
  rules:
    - name: roll
      match: &secrets {any: [{resources: {kinds: [Secret]}}]}
      mutate:
        targets:
          - apiVersion: v1
            kind: ConfigMap
            namespace: "{{ request.namespace }}"
            selector: {matchLabels: {follows: secret}}
            context: [{name: own, variable: {jmesPath: target.metadata.name}}]
            preconditions: {all: [{key: "{{ own }}", operator: NotEquals, value: frozen}]}
        patchStrategicMerge: {data: {seen: "{{ request.object.metadata.name }} by {{ target.metadata.name }}"}}
  resources: &secret {apiVersion: v1, kind: Secret, metadata: {name: token, namespace: shop}}
  files:
    state.yaml:
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: app, namespace: shop, labels: {follows: secret}}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: frozen, namespace: shop, labels: {follows: secret}}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: loner, namespace: shop}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: far, namespace: lab, labels: {follows: secret}}}
  args: [--target-resource, state.yaml]
  results: ["roll token pass: mutated ConfigMap/app in namespace shop", "roll token skip: preconditions not met"]
  output: [{kind: Secret, data: null}, {metadata: {name: app}, data: {seen: token by app}}]
  prints: ["+  seen: token by app"]

- <<: *base
  name: with nothing to select there is no result, but a notice
  args: []
  results: []
  output: [{kind: Secret}]
  prints: [found no target]

- <<: *base
  name: a named target must exist, and a later rule sees an earlier one's change
  rules:
    - {name: gone, match: *secrets, mutate: {targets: [{apiVersion: v1, kind: ConfigMap, namespace: shop, name: gone}], patchStrategicMerge: {data: {a: b}}}}
    - {name: first, match: *secrets, mutate: {targets: &far [{apiVersion: v1, kind: ConfigMap, namespace: "l*", name: far}], patchStrategicMerge: {data: {a: b}}}}
    - {name: second, match: *secrets, mutate: {targets: *far, patchStrategicMerge: {data: {c: "{{ target.data.a }}"}}}}
  args: [--cluster-state, state.yaml]
  results: ['gone token error: configmaps "gone" not found', first token pass, second token pass]
  output: [{kind: Secret}, {data: {a: b, c: b}}]
  prints: [--target-resource]

- name: mutateExistingOnPolicyUpdate takes the cluster state as triggers
  rules:
    - {name: idle, match: *secrets, mutate: {targets: *far, patchStrategicMerge: {data: {idle: x}}}}
    - {name: eager, match: *secrets, mutate: {mutateExistingOnPolicyUpdate: true, targets: *far, patchStrategicMerge: {data: {eager: x}}}}
  resources: {apiVersion: v1, kind: Service, metadata: {name: other}}
  files: {state.yaml: [*secret, {apiVersion: v1, kind: ConfigMap, metadata: {name: far, namespace: lab}}]}
  args: [--cluster-state, state.yaml]
  results: [eager token pass]
  output: [{kind: Service}, {data: {eager: x, idle: null}}]
