- op: remove
  path: /spec/template/spec/containers/1/securityContext/runAsNonRoot
- op: add
  path: /spec/template/spec/containers/1/securityContext/capabilities/add/-
  value: SYS_ADMIN
- op: add
  path: /spec/template/spec/volumes
  value:
    - name: host
      hostPath: {path: /etc}
