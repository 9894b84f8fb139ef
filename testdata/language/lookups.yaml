# Each rule fails with the value of `x` as its message.
- name: a ConfigMap comes from the cluster state, the resources or the context file
  rules:
    - &show
      name: state
      match: &services {any: [{resources: {kinds: [Service]}}]}
      context: [{name: x, configMap: {name: "{{ request.object.metadata.name }}", namespace: shop}}]
      validate: {message: "<{{ x.data }}>", deny: {}}
    - {<<: *show, name: input, context: [{name: x, configMap: {name: beside, namespace: default}}]}
    - {<<: *show, name: context, context: [{name: x, configMap: {name: listed, namespace: default}}]}
    - &need
      match: *services
      validate: {deny: {}}
      name: missing
      context: [{name: x, configMap: {name: gone, namespace: default}}]
      preconditions: {all: [{key: "{{ x.data }}", operator: NotEquals, value: ""}]}
  resources:
    - &service {apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}}
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: beside}, data: {from: input}}
  files:
    state.yaml: &state
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: web, namespace: shop, labels: {tier: front}}, data: {a: "1", b: "2"}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: db, namespace: shop}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: far, namespace: bank}}
      - apiVersion: kyverno.io/v2alpha1
        kind: GlobalContextEntry
        metadata: {name: maps}
        spec:
          kubernetesResource: {version: v1, resource: configmaps, namespace: shop}
          projections: [{name: names, jmesPath: "[].metadata.name"}]
      - {apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: called}, spec: {apiCall: {urlPath: /api/v1/configmaps}}}
    context.yaml:
      apiVersion: cli.kyverno.io/v1alpha1
      kind: Context
      metadata: {name: c}
      spec: {resources: [{apiVersion: v1, kind: ConfigMap, metadata: {name: listed}, data: {from: context}}]}
  args: [--cluster-state, state.yaml, --context-file, context.yaml]
  results:
    - 'state web fail: <{"a":"1","b":"2"}>'
    - 'input web fail: <{"from":"input"}>'
    - 'context web fail: <{"from":"context"}>'
    - missing web error
  prints: ["the ConfigMap `default/gone` is not known", "add it with `--cluster-state`, or set `x` in a values file"]

- name: values win over a lookup, and a variable wins over values
  rules:
    - {<<: *show, name: field}
    - {<<: *show, name: whole}
    - {<<: *show, name: absent, context: [{name: x, configMap: {name: gone, namespace: default}}]}
    - &whole {name: final, match: *services, context: [{name: x, apiCall: {urlPath: /api/v1/configmaps, jmesPath: "length(items)"}}], validate: {message: "<{{ x }}>", deny: {}}}
    - {<<: *whole, name: variable, context: [{name: x, variable: {value: own}}]}
  resources: *service
  files:
    state.yaml: *state
    values.yaml:
      globalValues: {x.data.b: global}
      policies: [{name: p, rules: [{name: whole, values: {x: {data: {c: rule}}}}, {name: final, values: {x: 7}}]}]
  args: [--cluster-state, state.yaml, -f, values.yaml]
  results:
    - 'field web fail: <{"a":"1","b":"global"}>'
    - 'whole web fail: <{"b":"global","c":"rule"}>'
    - 'absent web fail: <{"b":"global"}>'
    - "final web fail: <7>"
    - "variable web fail: <own>"

- name: an apiCall reads the cluster, and falls back on its default
  rules:
    - {<<: *whole, name: get, context: [{name: x, apiCall: {urlPath: "/api/v1/namespaces/{{ request.namespace }}/configmaps/web", jmesPath: data.a}}]}
    - {<<: *whole, name: query, context: [{name: x, apiCall: {urlPath: "/api/v1/configmaps?labelSelector=tier=front", jmesPath: "items[].metadata.name"}}]}
    - {<<: *whole, name: default, context: [{name: x, apiCall: {urlPath: /api/v1/namespaces/shop/secrets/s, jmesPath: data.a, default: none}}]}
    - {<<: *need, context: [{name: x, apiCall: {urlPath: /api/v1/namespaces/shop/secrets/s}}]}
  resources: *service
  files: {state.yaml: *state}
  args: [--cluster-state, state.yaml]
  results: ["get web fail: <1>", 'query web fail: <["web"]>', "default web fail: <none>", missing web error]
  prints: ["nothing is known at `/api/v1/namespaces/shop/secrets/s`", "add it with `--cluster-state`"]

- name: a Policy looks only into its own namespace
  policies:
    apiVersion: kyverno.io/v1
    kind: Policy
    metadata: {name: p, namespace: shop}
    spec:
      rules:
        - {<<: *show, name: home, context: [{name: x, configMap: {name: web, namespace: shop}}]}
        - {<<: *need, name: map, context: [{name: x, configMap: {name: far, namespace: bank}}]}
        - {<<: *whole, name: inside, context: [{name: x, apiCall: {urlPath: /api/v1/namespaces/shop/configmaps, jmesPath: "length(items)"}}]}
        - {<<: *need, name: dots, context: [{name: x, apiCall: {urlPath: /api/v1/namespaces/shop/../bank/configmaps, default: none}}]}
        - {<<: *need, name: everywhere, context: [{name: x, apiCall: {urlPath: /api/v1/configmaps}}]}
  resources: *service
  files: {state.yaml: *state}
  args: [--cluster-state, state.yaml]
  results: ['home web fail: <{"a"', map web error, "inside web fail: <2>", dots web error, everywhere web error]
  prints: ['"bank" is different from policy namespace', refers to namespace bank, does not contain a namespace segment]

- name: a call that needs a network is answered by the context file
  rules:
    - {<<: *whole, name: service, context: [{name: x, apiCall: {service: {url: "https://stock.example/{{ request.namespace }}"}, jmesPath: left}}]}
    - {<<: *whole, name: post, context: [{name: x, apiCall: {urlPath: /apis/reviews, method: POST, data: [{key: a, value: b}], jmesPath: by}}]}
    - {<<: *whole, name: broken, context: [{name: x, apiCall: {service: {url: "https://down.example"}, default: none}}]}
    - {<<: *whole, name: guess, context: [{name: x, apiCall: {service: {url: "https://other.example"}, default: none}}]}
    - {<<: *need, context: [{name: x, apiCall: {service: {url: "https://unknown.example"}}}]}
  resources: *service
  files:
    context.yaml:
      spec:
        apiCallResponses:
          - {url: "https://stock.example/shop", response: {body: {left: 3}}}
          - {urlPath: /apis/reviews, response: {body: {by: any}}}
          - {urlPath: /apis/reviews, method: POST, response: {body: {by: post}}}
          - {url: "https://down.example", response: {statusCode: 503, body: {}}}
  args: [--context-file, context.yaml]
  results: ["service web fail: <3>", "post web fail: <post>", "broken web fail: <none>", "guess web fail: <none>", missing web error]
  prints: ["`p/guess` uses the default of `x`", "`GET https://unknown.example` needs a network\n", "help: put its response in `apiCallResponses`"]

- name: a globalReference reads a GlobalContextEntry or the context file
  rules:
    - {<<: *whole, name: list, context: [{name: x, globalReference: {name: maps, jmesPath: "length(@)"}}]}
    - {<<: *whole, name: projection, context: [{name: x, globalReference: {name: maps.names}}]}
    - {<<: *whole, name: call, context: [{name: x, globalReference: {name: called, jmesPath: "length(items)"}}]}
    - {<<: *whole, name: prepared, context: [{name: x, globalReference: {name: limits.most}}]}
    - {<<: *need, name: unprojected, context: [{name: x, globalReference: {name: maps.sizes}}]}
    - {<<: *need, context: [{name: x, globalReference: {name: gone}}]}
  resources: *service
  files:
    state.yaml: *state
    context.yaml:
      spec: {globalContextEntries: [{name: limits, data: {all: [4, 9]}, fieldPath: all, projections: [{name: most, path: "max(@)"}]}]}
  args: [--cluster-state, state.yaml, --context-file, context.yaml]
  results: ["list web fail: <2>", 'projection web fail: <["db","web"]>', "call web fail: <3>", "prepared web fail: <9>", unprojected web error, missing web error]
  prints: ['projection "sizes" not found', "the global context entry `gone` is not known", "help: add the GlobalContextEntry with `--cluster-state`"]

- name: imageRegistry reads the images of the context file
  rules:
    - {<<: *whole, name: known, context: [{name: x, imageRegistry: {reference: nginx, jmesPath: "[configData.config.User, identifier]"}}]}
    - {<<: *need, context: [{name: x, imageRegistry: {reference: "nginx:2"}}]}
  resources: *service
  files:
    context.yaml:
      spec:
        images:
          - {image: "docker.io/library/nginx:latest", resolvedImage: nginx, registry: docker.io, repository: library/nginx, config: {config: {User: root}}}
  args: [--context-file, context.yaml]
  results: ['known web fail: <["root","latest"]>', missing web skip]
  prints: ["`nginx:2` needs a registry; add the image to `images` of a `--context-file`"]

- name: a rule's values stand in for the fields of an image, also in its autogen copy
  rules:
    - name: r
      match: {any: [{resources: {kinds: [Pod]}}]}
      context: [{name: image, imageRegistry: {reference: nginx}}]
      validate: {deny: {conditions: {all: [{key: "{{ image.configData.config.User }}", operator: Equals, value: root}]}}}
  resources:
    - {apiVersion: v1, kind: Pod, metadata: {name: pod}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}
  files:
    values.yaml: {policies: [{name: p, rules: [{name: r, values: {image.configData.config.User: root}}]}]}
  args: [-f, values.yaml]
  results: [r pod fail, autogen-r web fail]
