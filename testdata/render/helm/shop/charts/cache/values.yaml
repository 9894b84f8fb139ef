image: cache:1
tolerations: []
