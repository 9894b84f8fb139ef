- name: later rules see earlier mutations, and validation sees them all
  rules:
    - {name: check, match: &pods {any: [{resources: {kinds: [Pod]}}]}, validate: {pattern: {metadata: {labels: {copy: blue}}}}}
    - {name: add, match: *pods, mutate: {patchStrategicMerge: {metadata: {labels: {+(team): blue, +(app): other}}}}}
    - {name: copy, match: *pods, mutate: {patchStrategicMerge: {metadata: {labels: {copy: "{{ request.object.metadata.labels.team }}"}}}}}
    - {name: again, match: *pods, mutate: {patchStrategicMerge: {metadata: {labels: {team: blue}}}}}
  resources: &pod
    apiVersion: v1
    kind: Pod
    metadata: {name: pod, labels: {app: shop}}
    spec:
      containers:
        - {name: app, image: "app:1", args: [a, -x, b, -x]}
        - {name: proxy, image: "proxy:latest"}
  results: [add pod pass, copy pod pass, "again pod skip: no patches applied", check pod pass]
  output: [{metadata: {labels: {app: shop, team: blue, copy: blue}}}]

- name: a conditional anchor picks list items
  rules:
    - {name: r, match: *pods, mutate: {patchStrategicMerge: {spec: {containers: [{(image): "*:latest", imagePullPolicy: Always}]}}}}
  resources: *pod
  results: [r pod pass]
  output: [{spec: {containers: [{name: proxy, imagePullPolicy: Always}, {name: app, imagePullPolicy: null}]}}]

- name: a JSON patch creates parents and forgives a missing path on remove
  rules:
    - name: r
      match: *pods
      mutate:
        patchesJson6902: |-
          - {op: add, path: /metadata/annotations/a~1b, value: "{{ request.object.metadata.name }}"}
          - {op: remove, path: /spec/hostname}
    - {name: bad, match: *pods, mutate: {patchesJson6902: "[{op: replace, path: /spec/nothing/here, value: 1}]"}}
  resources: *pod
  results: [r pod pass, "bad pod error: failed to patch resource"]
  output: [{metadata: {annotations: {a/b: pod}}}]

- name: nested foreach removes in descending order, and the next loop sees the result
  rules:
    - name: r
      match: *pods
      mutate:
        foreach:
          - list: request.object.spec.containers
            foreach:
              - list: element.args || `[]`
                order: Descending
                preconditions: {all: [{key: "{{ element }}", operator: Equals, value: -x}]}
                patchesJson6902: '[{op: remove, path: "/spec/containers/{{ elementIndex0 }}/args/{{ elementIndex1 }}"}]'
          - list: request.object.spec.containers[0]
            patchStrategicMerge: {metadata: {labels: {args: "n{{ length(element.args) }}"}}}
  resources: *pod
  results: [r pod pass]
  output: [{metadata: {labels: {args: n2}}, spec: {containers: [{args: [a, b]}, {name: proxy}]}}]

- name: a variable that cannot be resolved is an error even in an unused context entry
  rules:
    - name: r
      match: *pods
      context: [{name: unused, variable: {value: "{{ request.object.nothing }}"}}]
      mutate: {patchStrategicMerge: {metadata: {labels: {a: b}}}}
  resources: *pod
  results: ["r pod error: variable substitution failed"]

- name: a context entry that the first loop loaded keeps its value in the second
  rules:
    - name: r
      match: *pods
      context: [{name: count, variable: {jmesPath: length(request.object.spec.containers)}}]
      mutate:
        foreach:
          - {list: count, patchesJson6902: "[{op: remove, path: /spec/containers/1}]"}
          - {list: count, patchStrategicMerge: {metadata: {labels: {had: "n{{ count }}"}}}}
  resources: *pod
  results: [r pod pass]
  output: [{metadata: {labels: {had: n2}}, spec: {containers: [{name: app}]}}]

- name: a new list keeps only its last item without a merge key
  rules:
    - name: r
      match: *pods
      mutate: {patchStrategicMerge: {spec: {hostAliases: [{hostnames: [a]}, {ip: 10.0.0.1}, {hostnames: [b]}]}}}
  resources: *pod
  results: [r pod pass]
  output: [{spec: {hostAliases: [{ip: null, hostnames: [b]}]}}]

- name: an anchored item passes over an item whose name is empty
  rules:
    - name: r
      match: {any: [{resources: {kinds: [Widget]}}]}
      mutate: {patchStrategicMerge: {spec: {parts: [{(size): big, heavy: true}]}}}
  resources: {apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, spec: {parts: [{name: [], size: big}]}}
  results: [r w skip]

- name: an empty merge key names one item, and removes none
  rules:
    - {name: r, match: *pods, mutate: {patchStrategicMerge: {spec: {containers: [{name: "", tty: true}]}}}}
  resources: *pod
  results: [r pod pass]
  output: [{spec: {containers: [{name: "", tty: true}, {name: app}, {name: proxy}]}}]
