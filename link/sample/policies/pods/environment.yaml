apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: environment
spec:
  rules:
    - name: no-debug
      match:
        all:
          - resources:
              kinds:
                - Pod
      preconditions:
        all:
          - key: "{{ request.operation || 'BACKGROUND' }}"
            operator: NotEquals
            value: DELETE
      validate:
        message: "{{ request.object.metadata.name }} must not turn debugging on."
        deny:
          conditions:
            all:
              - key: "{{ request.object.spec.[initContainers, containers][].env[].name[] || `[]` }}"
                operator: AnyIn
                value: [DEBUG, TRACE]
              - key: "{{ request.object.spec.volumes[].keys(@)[] || '' }}"
                operator: AnyNotIn
                value:
                  - name
                  - ''
    - name: time-zone
      match:
        any:
          - resources:
              kinds:
                - Pod
      context:
        - name: wanted
          variable:
            value: TZ
      validate:
        message: Each container sets its time zone.
        foreach:
          - list: request.object.spec.[initContainers, containers][]
            deny:
              conditions:
                any:
                  - key: "{{ wanted }}"
                    operator: AnyNotIn
                    value: "{{ element.env[?value != ''].name || `[]` }}"
                  - key: "{{ length(element.args || `[]`) }}"
                    operator: GreaterThan
                    value: 8
                  - key: "{{ contains(element.image, 'debug') }}"
                    operator: Equals
                    value: true
                  - key: "{{ element.name }}"
                    operator: AnyIn
                    value: debug
