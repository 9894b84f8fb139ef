apiVersion: builtin
kind: AnnotationsTransformer
metadata: {name: owner}
annotations:
  owner: payments
fieldSpecs:
  - {path: metadata/annotations, kind: Service, create: true}
