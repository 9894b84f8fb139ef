# As printed by `kubectl get namespaces,secrets -A -o yaml`.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Namespace
    metadata:
      labels:
        tenant: "true"
      name: billing
      resourceVersion: "410"
      uid: 6f1c0d52-0000-4000-8000-000000000001
    status:
      phase: Active
  - apiVersion: v1
    data:
      token: bmV3
    kind: Secret
    metadata:
      creationTimestamp: "2026-01-05T09:00:00Z"
      name: registry
      namespace: platform
      resourceVersion: "977"
      uid: 6f1c0d52-0000-4000-8000-000000000002
    type: Opaque
  - apiVersion: v1
    data:
      token: b2xk
    kind: Secret
    metadata:
      creationTimestamp: "2026-02-11T14:30:00Z"
      labels:
        app.kubernetes.io/managed-by: kyverno
        generate.kyverno.io/clone-source: ""
        generate.kyverno.io/policy-name: namespace-kit
        generate.kyverno.io/policy-namespace: ""
        generate.kyverno.io/rule-name: pull-secret
        generate.kyverno.io/source-group: ""
        generate.kyverno.io/source-kind: Secret
        generate.kyverno.io/source-namespace: platform
        generate.kyverno.io/source-uid: 6f1c0d52-0000-4000-8000-000000000002
        generate.kyverno.io/source-version: v1
        generate.kyverno.io/trigger-group: ""
        generate.kyverno.io/trigger-kind: Namespace
        generate.kyverno.io/trigger-namespace: ""
        generate.kyverno.io/trigger-uid: 6f1c0d52-0000-4000-8000-000000000001
        generate.kyverno.io/trigger-version: v1
      name: registry
      namespace: billing
      resourceVersion: "415"
      uid: 6f1c0d52-0000-4000-8000-000000000003
    type: Opaque
