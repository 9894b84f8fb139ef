apiVersion: v2
name: shop
version: 1.0.0
appVersion: "2"
dependencies:
  - {name: cache, version: 1.x, alias: store}
