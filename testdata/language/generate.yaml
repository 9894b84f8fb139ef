- name: data becomes a labelled object
  rules:
    - name: quota
      match: &namespaces {any: [{resources: {kinds: [Namespace]}}]}
      generate:
        apiVersion: v1
        kind: ResourceQuota
        name: default
        namespace: "{{ request.object.metadata.name }}"
        synchronize: true
        generateExisting: true
        data: {metadata: {labels: {own: label}}, spec: {hard: {pods: "10"}}}
  resources: &shop {apiVersion: v1, kind: Namespace, metadata: {name: shop, annotations: {teams: "red,skip,blue"}}}
  results: [quota shop pass]
  output:
    - {kind: Namespace}
    - apiVersion: v1
      kind: ResourceQuota
      metadata:
        name: default
        namespace: shop
        labels:
          own: label
          app.kubernetes.io/managed-by: kyverno
          generate.kyverno.io/policy-name: p
          generate.kyverno.io/rule-name: quota
          generate.kyverno.io/trigger-kind: Namespace
          generate.kyverno.io/trigger-namespace: ""
      spec: {hard: {pods: "10"}}

- name: foreach makes one object for each element that passes its preconditions
  rules:
    - name: teams
      match: *namespaces
      generate:
        foreach:
          - list: split(request.object.metadata.annotations.teams, ',')
            preconditions: {all: [{key: "{{ element }}", operator: NotEquals, value: skip}]}
            apiVersion: v1
            kind: ConfigMap
            name: "{{ element }}"
            namespace: shop
            data: {data: {place: "n{{ elementIndex }}"}}
  resources: *shop
  results: [teams shop pass]
  output: [{kind: Namespace}, {metadata: {name: red}, data: {place: n0}}, {metadata: {name: blue}, data: {place: n2}}]

- name: a target that cannot be made is an error
  rules:
    - name: r
      match: *namespaces
      generate: {apiVersion: v1, kind: ConfigMap, name: "{{ request.object.nothing }}", namespace: shop, data: {data: {a: b}}}
  resources: *shop
  results: [r shop error]

- name: a target without content has only its identity
  rules:
    - {name: r, match: *namespaces, generate: {apiVersion: v1, kind: ServiceAccount, name: robot, namespace: shop}}
  resources: *shop
  results: [r shop pass]
  output: [{kind: Namespace}, {kind: ServiceAccount, metadata: {name: robot, namespace: shop}}]
