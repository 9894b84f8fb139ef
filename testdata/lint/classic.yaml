apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: doubtful}
spec:
  validationFailureAction: Audit # warning: deprecated-field
  background: false
  rules:
    - name: kinds
      match:
        any:
          - resources:
              kinds:
                - Pods # warning: unknown-kind
                - Deploymnet # warning: unknown-kind
                - apps/Deployment # warning: unknown-kind
                - batch/v1/Deployment # warning: unknown-kind
                - Rule
                - Certificate
                - serving.knative.dev/v1/Service
                - Pod/exec
      validate:
        pattern: {spec: {anything: "?*"}}
    - name: paths
      match: {any: [{resources: {kinds: [Deployment]}}]}
      context:
        - name: pod
          variable: {jmesPath: request.object.spec.template.spec}
        - name: spare # warning: unused-variable
          variable: {value: 1}
      preconditions:
        all:
          - key: "{{ pod.hostNetwrk }}" # warning: unknown-path
            operator: In # warning: deprecated-operator
            value: [true]
          - key: "{{ lenght(pod.volumes) }}" # warning: failing-expression
            operator: Equals
            value: "{{ length(pod.volumes, pod) }}" # warning: failing-expression
          - key: "{{ regex_match('(?=a)', request.object.metadata.labels.any) }}" # warning: failing-expression
            operator: Equals
            value: "{{ request.object.spec.containers }}" # warning: unknown-path
      validate:
        foreach:
          - list: pod.[containers, ephemeralContainers][]
            pattern:
              =(imag): "?*" # warning: unknown-path
              =(targetContainerName): "?*"
              image: "*:*" # warning: missed-init-containers
          - list: pod.containers
            foreach:
              - list: element.ports
                deny:
                  conditions:
                    any:
                      - {key: "{{ element.port }}", operator: Equals, value: 22} # warning: unknown-path
                      - {key: "{{ element0.name }}", operator: Equals, value: ssh}
    - name: patches
      match:
        any:
          - resources: {kinds: [Pod]}
          - resources: {kinds: [Service], namespaces: [kube-system]} # warning: cancelled-match
      exclude: {any: [{resources: {namespaces: ["kube-*"]}}]}
      mutate:
        foreach:
          - list: request.object.spec.containers
            patchStrategicMerge:
              spec:
                +(clusterIP): None
                +(priorityClas): low # warning: unknown-path
          - list: request.object.spec.containers
            patchesJson6902: |
              - {op: add, path: "/spec/containers/{{ elementIndex }}/tty", value: true}
              - {op: add, path: /spec/containers/0/ttty, value: true} # warning: unknown-path
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: refused}
spec:
  backgroud: false # error: unknown-field
  rules: []
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: refused-often}
spec:
  admision: true # error: unknown-field
  rules:
    - name: twice
      match: {any: [{resources: {kinds: [Pod]}}]}
      validate:
        message: "{{ nobody }}" # error: undeclared-variable
        pattern:
          metadata: {name: "{{ request.[ }}"} # error: invalid-jmespath
    - name: twice # error: duplicate-rule
      match: {any: [{resources: {kinds: [Pod]}}]}
      validate:
        cel:
          expressions:
            - expression: objet.spec # error: invalid-cel
