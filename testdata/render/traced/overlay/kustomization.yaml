resources: [../base]
components: [../sidecar]
namespace: prod
nameSuffix: -v2
labels:
  - includeSelectors: true
    pairs:
      team: shop
commonAnnotations:
  stage: live
replicas:
  - name: web
    count: 3
images:
  - name: shop/cache
    newTag: latest
  - {name: shop/app, newName: mirror/app, newTag: "2"}
configMapGenerator:
  - name: settings
    behavior: merge
    literals:
      - MODE=prod
patches:
  - path: merge.yaml
  - path: operations.yaml
    target: {kind: Deployment, name: w.b}
  - target: {kind: Pod}
    patch: |-
      - {op: test, path: /spec/hostPID, value: false}
      - {op: replace, path: /spec/hostPID, value: true}
replacements:
  - source: {kind: ConfigMap, name: settings, fieldPath: data.REGION}
    targets:
      - select: {kind: Deployment}
        fieldPaths: ["spec.template.spec.containers.[name=app].env.[name=ZONE].value"]
      - select: {kind: Deployment}
        fieldPaths: ["spec.template.spec.containers.[name=app].env.[name=URL].value"]
        options: {delimiter: /, index: 2}
transformers: [annotator.yaml]
