apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: tills.example.invalid}
spec: {group: example.invalid, scope: Namespaced, names: {kind: Till}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: malls.example.invalid}
spec: {group: example.invalid, scope: Cluster, names: {kind: Mall}}
