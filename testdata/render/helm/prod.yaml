securityContext:
  privileged: true
image:
  tag: latest
sidecars:
  - name: proxy
    image: proxy:1
  - name: logs
    image: logs:1
