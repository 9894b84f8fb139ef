- name: nested, escaped, shallow and typed variables
  rules:
    - name: r
      match: &maps {any: [{resources: {kinds: [ConfigMap]}}]}
      mutate:
        patchStrategicMerge:
          data:
            nested: "{{ request.object.data.{{ request.object.data.pick }} }}"
            escaped: 'a \{{ b }}'
            shallow: "<{{- request.object.data.raw }}>"
            json: "is {{ request.object.metadata.labels }}"
            "{{ request.namespace }}": "{{ request.operation }}"
            pick: "{{ @ }}!"
  resources: &map
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: cm, labels: {b: "2", a: "1"}}
    data: {pick: colour, colour: teal, raw: "{{ untouched }}"}
  results: ["r cm pass: mutated ConfigMap/cm in namespace default"]
  output:
    - metadata: {namespace: null}
      data: {nested: teal, escaped: "a {{ b }}", shallow: "<{{ untouched }}>", json: 'is {"a":"1","b":"2"}', default: CREATE, pick: colour!}

- name: a missing key is an error unless a default catches it
  rules:
    - {name: bare, match: *maps, validate: {deny: {conditions: {all: [{key: "{{ request.object.data.size }}", operator: Equals, value: x}]}}}}
    - {name: caught, match: *maps, validate: {deny: {conditions: {all: [{key: "{{ request.object.data.size || '' }}", operator: Equals, value: x}]}}}}
  resources: *map
  results: ["bare cm error: failed to check deny conditions", caught cm pass]

- name: context entries load on first use, in order, with defaults
  rules:
    - name: lazy
      match: *maps
      context:
        - {name: broken, variable: {jmesPath: request.object.nothing}}
        - {name: size, variable: {jmesPath: request.object.data.size, default: 3}}
        - {name: size, variable: {jmesPath: "add(size, `1`)"}}
        - {name: word, variable: {value: {colours: [red, "{{ request.object.data.colour }}"]}, jmesPath: "colours[1]"}}
      validate: {message: "{{ size }} {{ word }}", deny: {}}
    - name: mentioned
      match: *maps
      context: [{name: broken, variable: {jmesPath: request.object.nothing}}]
      validate: {deny: {conditions: {all: [{key: "{{ request.namespace || broken }}", operator: Equals, value: x}]}}}
  resources: *map
  results: ["lazy cm fail: 4 teal", mentioned cm error]

- name: a value that refers to itself ends in an error
  rules:
    - {name: r, match: *maps, validate: {deny: {conditions: {all: [{key: "x{{ request.object.data.a }}", operator: Equals, value: x}]}}}}
  resources: {apiVersion: v1, kind: ConfigMap, metadata: {name: loop}, data: {a: "{{ request.object.data.a }}{{ request.object.data.a }}"}}
  results: [r loop error]
  prints: [past the limit]

- name: images describe containers
  rules:
    - name: pod
      match: {any: [{resources: {kinds: [Pod]}}]}
      validate: {message: "{{ images.containers.app.registry }} {{ images.containers.app.tag }}", deny: {}}
  resources:
    - {apiVersion: v1, kind: Pod, metadata: {name: pod}, spec: {containers: [{name: app, image: busybox}]}}
  results: ["pod pod fail: docker.io latest"]

- name: rule values beat resource values, which beat global ones
  spec: {background: false}
  rules:
    - {name: r, match: *maps, validate: {message: "{{ request.a }} {{ request.b }} {{ request.c }} {{ request.object.data.colour }}", deny: {}}}
  resources: *map
  files:
    values.yaml:
      apiVersion: cli.kyverno.io/v1alpha1
      kind: Values
      globalValues: {request.a: global, request.b: global, request.c: global}
      policies:
        - name: p
          resources: [{name: cm, values: {request.b: resource, request.c: resource, request.object.data.colour: plum}}]
          rules: [{name: r, values: {request.c: rule}}]
  args: [-f, values.yaml]
  results: ["r cm fail: global resource rule plum"]

- name: under DELETE, request.object reads the old object and patterns say nothing
  rules:
    - {name: deny, match: *maps, validate: {message: "{{ request.object.data.colour }}", deny: {}}}
    - {name: pattern, match: *maps, validate: {pattern: {data: {colour: red}}}}
  resources: *map
  args: [-s, request.operation=DELETE]
  results: ["deny cm fail: teal"]

- name: a reference reads another part of the pattern
  rules:
    - {name: r, match: *maps, validate: {pattern: {data: {colour: "t*", pick: "$(./../colour)"}}}}
  resources: *map
  results: ["r cm fail: validation error: rule r failed at path /data/pick/"]
