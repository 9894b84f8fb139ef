---
# Source: shop/crds/kinds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: tills.example.invalid}
spec: {group: example.invalid, scope: Namespaced, names: {kind: Till}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: malls.example.invalid}
spec: {group: example.invalid, scope: Cluster, names: {kind: Mall}}

---
# Source: shop/templates/workers.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: feed-account
---
# Source: shop/templates/workers.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: mail-account

---
# Source: shop/charts/store/templates/pod.yaml
apiVersion: v1
kind: Pod
metadata:
  name: store
  labels: 
    team: shop
spec:
  containers:
    - name: cache
      image: cache:1
  tolerations:
  - key: first
  - key: second

---
# Source: shop/templates/web.yaml
apiVersion: v1
kind: Pod
metadata:
  name: web
  labels:
    app: shop
    team: shop
spec:
  hostPID: false
  hostIPC: false
  containers:
    - name: app
      image: "web:latest"
      livenessProbe:
        httpGet:
          port: 80
      resources: {}
      securityContext:
        privileged: true
        runAsUser: 1000
    - image: proxy:1
      name: proxy
    - image: logs:1
      name: logs
  nodeSelector:
    disk: ssd
    team: shop

---
# Source: shop/templates/workers.yaml
apiVersion: v1
kind: Pod
metadata:
  name: feed
spec:
  containers:
    - name: worker
      image: "feed:1"
---
# Source: shop/templates/workers.yaml
apiVersion: v1
kind: Pod
metadata:
  name: mail
spec:
  containers:
    - name: worker
      image: "mail:1"
---
# Source: shop/templates/list.yaml
apiVersion: v1
kind: List
items:
  - apiVersion: example.invalid/v1
    kind: Till
    metadata: {name: till}
  - apiVersion: example.invalid/v1
    kind: Mall
    metadata: {name: mall}
