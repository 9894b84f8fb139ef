namespace: dev
resources: [../../base]
images:
  - name: nginx
    newTag: latest
