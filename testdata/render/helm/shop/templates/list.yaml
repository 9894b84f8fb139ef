apiVersion: v1
kind: List
items:
  - apiVersion: example.invalid/v1
    kind: Till
    metadata: {name: till}
  - apiVersion: example.invalid/v1
    kind: Mall
    metadata: {name: mall}
