image: {repository: web, tag: ""}
hardened: false
workers:
  mail: {image: "mail:1"}
  feed: {image: "feed:1"}
resources: {}
securityContext:
  runAsUser: 1000
  privileged: false
sidecars: []
global:
  labels: {team: shop}
store:
  tolerations:
    - key: first
    - key: second
