- name: an existing target of a rule that does not synchronize is skipped
  rules:
    - name: r
      match: &namespaces {any: [{resources: {kinds: [Namespace]}}]}
      generate: &settings
        apiVersion: v1
        kind: ConfigMap
        name: settings
        namespace: "{{ request.object.metadata.name }}"
        data: {data: {mode: "!strict"}}
  resources: &shop {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
  args: &state [--cluster-state, state.yaml]
  files: &drifted
    state.yaml: &drifted-settings
      apiVersion: v1
      kind: ConfigMap
      metadata: &managed
        name: settings
        namespace: shop
        uid: u1
        resourceVersion: "7"
        creationTimestamp: "2026-01-01T00:00:00Z"
        labels: &labels
          app.kubernetes.io/managed-by: kyverno
          generate.kyverno.io/policy-name: p
          generate.kyverno.io/policy-namespace: ""
          generate.kyverno.io/rule-name: r
          generate.kyverno.io/trigger-group: ""
          generate.kyverno.io/trigger-kind: Namespace
          generate.kyverno.io/trigger-namespace: ""
          generate.kyverno.io/trigger-uid: ""
          generate.kyverno.io/trigger-version: v1
      data: {mode: lax, extra: theirs}
  results: [r shop pass]
  output: [{kind: Namespace}]
  prints: ["action: skip"]

- name: server-set metadata and status are no drift
  rules: &synchronized [{name: r, match: *namespaces, generate: {<<: *settings, synchronize: true}}]
  resources: *shop
  args: *state
  files: {state.yaml: {<<: *drifted-settings, data: {mode: "!strict"}, status: {seen: true}}}
  results: [r shop pass]
  output: [{kind: Namespace}]
  prints: ["action: unchanged"]

- name: a target that matches as a pattern both ways is unchanged
  rules: [{name: r, match: *namespaces, generate: {<<: *settings, synchronize: true, data: {data: {size: 1Gi}}}}]
  resources: *shop
  args: *state
  files: {state.yaml: {<<: *drifted-settings, data: {size: 1024Mi}}}
  results: [r shop pass]
  prints: ["action: unchanged"]

- name: an update replaces the target
  rules: *synchronized
  resources: *shop
  args: *state
  files: *drifted
  results: [r shop pass]
  output: [{kind: Namespace}, {metadata: {resourceVersion: null, uid: null}, data: {mode: "!strict", extra: null}}]
  prints: ["action: update", "\n-  mode: lax\n-  extra: theirs\n+  mode: '!strict'\n"]

- name: server-side apply keeps what others own
  spec: {useServerSideApply: true}
  rules: *synchronized
  resources: *shop
  args: *state
  files: *drifted
  results: [r shop pass]
  output: [{kind: Namespace}, {data: {mode: "!strict", extra: theirs}}]

- name: a merge that changes nothing is unchanged
  spec: {useServerSideApply: true}
  rules: *synchronized
  resources: *shop
  args: *state
  files: {state.yaml: {<<: *drifted-settings, data: {mode: "!strict", extra: theirs}}}
  results: [r shop pass]
  prints: ["action: unchanged"]

- name: the rule's identity wins over the data's, and a second create is no error
  rules:
    - name: r
      match: *namespaces
      generate: {<<: *settings, data: {apiVersion: v2, metadata: {name: other, namespace: other, resourceVersion: "3"}}}
    - {name: again, match: *namespaces, generate: *settings}
  resources: *shop
  results: [r shop pass, again shop pass]
  output: [{kind: Namespace}, {apiVersion: v1, metadata: {name: settings, namespace: shop, resourceVersion: null}}]
  prints: ["action: create", "action: skip"]

- name: a clone loses server-set metadata and owners, and names its source
  rules:
    - name: r
      match: *namespaces
      generate: &clone {apiVersion: v1, kind: Secret, name: copy, namespace: shop, clone: {namespace: vault, name: key}}
  resources: *shop
  args: *state
  files: &sources
    state.yaml:
      - apiVersion: v1
        kind: Secret
        metadata:
          name: key
          namespace: vault
          uid: u2
          resourceVersion: "9"
          creationTimestamp: "2026-01-01T00:00:00Z"
          labels: {share: all}
          ownerReferences: [{apiVersion: v1, kind: Pod, name: owner, uid: u3}]
        data: {a: Yg==}
      - {apiVersion: v1, kind: Secret, metadata: {name: private, namespace: vault}}
      - {apiVersion: v1, kind: Secret, metadata: {name: far, namespace: other, labels: {share: all}}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: ca, namespace: vault, labels: {share: all}}}
  results: [r shop pass]
  output:
    - {kind: Namespace}
    - metadata:
        name: copy
        namespace: shop
        uid: null
        resourceVersion: null
        creationTimestamp: null
        ownerReferences: null
        labels: {share: all, generate.kyverno.io/source-uid: u2, generate.kyverno.io/source-namespace: vault}
      data: {a: Yg==}

- name: a source is not cloned onto itself
  rules: [{name: r, match: *namespaces, generate: {<<: *clone, name: key, namespace: vault, synchronize: true}}]
  resources: *shop
  args: *state
  files: *sources
  results: [r shop pass]
  output: [{kind: Namespace}]

- name: a clone list takes the selected objects of each kind in one namespace
  rules: &clone-list
    - name: r
      match: *namespaces
      generate:
        namespace: shop
        cloneList: {namespace: vault, kinds: [v1/Secret, ConfigMap], selector: {matchLabels: {share: all}}}
  resources: *shop
  args: *state
  files: *sources
  results: [r shop pass]
  output: [{kind: Namespace}, {metadata: {name: key, namespace: shop}}, {metadata: {name: ca, namespace: shop}}]

- name: a clone list that selects nothing says so
  rules: *clone-list
  resources: *shop
  results: [r shop pass]
  prints: [found nothing to clone]

- name: a clone without a source is an error that hides no other target
  rules:
    - name: r
      match: *namespaces
      generate:
        foreach:
          - {<<: *clone, list: "['lost', 'key']", name: "{{ element }}", clone: {namespace: vault, name: "{{ element }}"}}
  resources: *shop
  args: *state
  files: *sources
  results: ["r shop error: source resource vault/Secret/lost not found"]
  output: [{kind: Namespace}, {metadata: {name: key}}]

- name: a target needs an apiVersion
  rules: [{name: r, match: *namespaces, generate: {<<: *settings, apiVersion: "{{ request.object.version || '' }}"}}]
  resources: *shop
  results: ["r shop error: cannot generate shop/ConfigMap/settings: its apiVersion"]

- name: generateExisting takes triggers from the cluster state, after the inputs and for its own rules
  spec: {generateExisting: true}
  rules:
    - {name: r, match: *namespaces, generate: *settings}
    - {name: new-only, match: *namespaces, generate: {<<: *settings, name: new, generateExisting: false}}
    - {name: check, match: *namespaces, validate: {deny: {}}}
  resources: *shop
  args: *state
  files: {state.yaml: [{apiVersion: v1, kind: Namespace, metadata: {name: old}}, *shop]}
  results: [check shop fail, r shop pass, new-only shop pass, r old pass]
  output: [{kind: Namespace}, {metadata: {name: settings}}, {metadata: {name: new}}, {metadata: {namespace: old}}]

- name: deleting a trigger deletes its synchronized targets
  rules:
    - {name: r, match: *namespaces, generate: {<<: *settings, synchronize: true}}
    - {name: loose, match: *namespaces, generate: {<<: *settings, name: loose}}
    - name: farewell
      match: {any: [{resources: {kinds: [Namespace], operations: [DELETE]}}]}
      generate: {<<: *settings, name: farewell, namespace: archive, synchronize: true}
  resources: *shop
  args: [--set, request.operation=DELETE]
  results: [r shop pass, loose shop skip, farewell shop pass]
  output: [{kind: Namespace}, {metadata: {name: farewell}}]
  prints: ["generate[p/r]: shop/ConfigMap/settings", "action: delete"]

- name: with a cluster state, the labels say what is deleted
  rules: *synchronized
  resources: {apiVersion: v1, kind: Namespace, metadata: {name: shop, uid: u9}}
  args: &delete [--cluster-state, state.yaml, --set, request.operation=DELETE]
  files:
    state.yaml:
      - {<<: *drifted-settings, metadata: {<<: *managed, name: renamed, labels: {<<: *labels, generate.kyverno.io/trigger-uid: u9}}}
  results: [r shop pass]
  prints: ["generate[p/r]: shop/ConfigMap/renamed", "action: delete"]

- name: an object that the policy does not manage is not deleted
  rules: *synchronized
  resources: *shop
  args: *delete
  files: {state.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: shop}}}
  results: [r shop pass]
  prints: ["action: skip"]

- name: targets come in an order that kubectl can apply
  rules:
    - {name: pod, match: *namespaces, generate: {<<: *settings, kind: Pod, namespace: annex, data: {spec: {}}}}
    - {name: map, match: *namespaces, generate: {<<: *settings, namespace: annex}}
    - {name: annex, match: *namespaces, generate: {apiVersion: v1, kind: Namespace, name: annex, data: {spec: {}}}}
  resources: [*shop, &mall {apiVersion: v1, kind: Namespace, metadata: {name: mall}}]
  results: [pod shop pass, map shop pass, annex shop pass, pod mall pass, map mall pass, annex mall pass]
  output: [{metadata: {name: shop}}, {metadata: {name: mall}}, {metadata: {name: annex}}, {kind: ConfigMap}, {kind: Pod}]

- name: a cascade mutates, validates and follows what is generated
  rules:
    - {name: r, match: *namespaces, generate: *settings}
    - name: own
      match: &maps {any: [{resources: {kinds: [ConfigMap], operations: [CREATE]}}]}
      mutate: {patchStrategicMerge: {data: {owner: ops}}}
    - {name: lax, match: *maps, validate: {pattern: {data: {mode: lax}}}}
    - name: next
      match: *maps
      generate: {<<: *settings, kind: Secret, namespace: shop, data: {stringData: {owner: "{{ request.object.data.owner }}"}}}
  resources: *shop
  args: [--cascade, --set, request.operation=UPDATE]
  results: [r shop pass, own settings pass, lax settings fail, next settings pass]
  output: [{kind: Namespace}, {data: {owner: ops}}, {stringData: {owner: ops}}]
  prints: ["chain: Namespace/shop -> [p/r] shop/ConfigMap/settings", "--> <generated shop/ConfigMap/settings>:"]

- name: a cascade that rewrites the same objects comes to rest
  rules:
    - name: one
      match: &any-map {any: [{resources: {kinds: [ConfigMap]}}]}
      generate: {<<: *settings, namespace: shop, synchronize: true, data: {data: {side: one}}}
    - {name: two, match: *any-map, generate: {<<: *settings, namespace: shop, synchronize: true, data: {data: {side: two}}}}
  resources: {apiVersion: v1, kind: ConfigMap, metadata: {name: seed}}
  args: [--cascade]
  results: [one seed pass, two seed pass, one settings pass, two settings pass, one settings pass, two settings pass, one settings pass, two settings pass, one settings pass, two settings pass]
