limits:
  cpu: 500m
