namespace: prod
resources: [../../base]
