- name: verifyDigest fails at the image, in a Pod and in a controller
  rules:
    - name: r
      match: &pods {any: [{resources: {kinds: [Pod]}}]}
      verifyImages: [&digest {imageReferences: ["shop.example/*"], mutateDigest: false, required: false}]
  resources:
    - &tagged {apiVersion: v1, kind: Pod, metadata: {name: tagged}, spec: &spec {containers: [{name: a, image: "shop.example/web:1"}]}}
    - &pinned
      apiVersion: v1
      kind: Pod
      metadata: {name: pinned}
      spec: {containers: [{name: a, image: &resolved "shop.example/web@sha256:abababababababababababababababababababababababababababababababab"}]}
    - &other {apiVersion: v1, kind: Pod, metadata: {name: other}, spec: {containers: [{name: a, image: nginx}]}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: app}, spec: {template: {spec: *spec}}}
  results: ["r tagged fail: missing digest for shop.example/web:1", "r pinned pass: image verified", autogen-r app fail]
  prints: ["resources.yaml:9:", expected a digest]

- name: a signature is a skip with a notice, unless the digest already fails
  rules:
    - name: r
      match: *pods
      verifyImages: [&signed {imageReferences: ["*"], mutateDigest: false, attestors: [{entries: [{keys: {kms: "kms://key"}}]}]}]
  resources: [*tagged, *pinned]
  results: [r tagged fail, "r pinned skip: signatures cannot be verified offline"]
  prints: ["`p/r` is skipped: signatures cannot be verified offline"]

- name: skipped references, the older image field, and required without an attestor
  rules:
    - {name: exempt, match: *pods, verifyImages: [{<<: *signed, skipImageReferences: ["shop.example/*"]}]}
    - {name: older, match: *pods, verifyImages: [{image: "shop.example/*", mutateDigest: false, required: false}]}
    - {name: required, match: *pods, verifyImages: [{<<: *digest, required: true}]}
    - {name: idle, match: *pods, verifyImages: [{<<: *digest, verifyDigest: false}]}
  resources: *pinned
  results: ["exempt pinned skip: image skipped", older pinned pass, "required pinned fail: unverified image"]

- name: preconditions count only where an image is covered
  rules: [{name: r, match: *pods, preconditions: {all: [{key: a, operator: Equals, value: b}]}, verifyImages: [*digest]}]
  resources: [*tagged, *other]
  results: [r tagged skip]

- name: mutateDigest needs a registry
  rules: [&pin {name: pin, match: *pods, verifyImages: [{imageReferences: ["*"], required: false, failureAction: Enforce}]}]
  resources: [*tagged, *pinned]
  results: ["pin tagged skip: the digest of shop.example/web:1 needs a registry", pin pinned pass]
  prints: ["`p/pin` is skipped: `mutateDigest` needs a registry"]

- name: a digest from the context file is added after mutation and before validation
  rules:
    - {name: check, match: *pods, validate: {pattern: {spec: {containers: [{image: "*@sha256:*"}]}}}}
    - *pin
    - {name: move, match: *pods, mutate: {patchStrategicMerge: {spec: *spec}}}
  resources: *other
  files:
    context.yaml:
      spec: {images: [{image: "shop.example/web:1", resolvedImage: *resolved, registry: shop.example, repository: web}]}
  args: [--context-file, context.yaml]
  results: [move other pass, "pin other pass: mutated image digest", check other pass]
  output:
    - spec: {containers: [{image: "shop.example/web:1@sha256:abababababababababababababababababababababababababababababababab"}]}

- name: audit-warn follows the entry's action, then the policy's
  spec: {validationFailureAction: Enforce}
  rules:
    - {name: audited, match: *pods, verifyImages: [{<<: *digest, failureAction: Audit}]}
    - {name: inherited, match: *pods, verifyImages: [*digest]}
  resources: *tagged
  args: [--audit-warn]
  results: [audited tagged warn, inherited tagged fail]

- name: imageExtractors find the images of any kind
  rules:
    - name: path
      match: &tasks {any: [{resources: {kinds: [Task]}}]}
      imageExtractors: {Task: [{path: /spec/steps/*/image}]}
      verifyImages: [*digest]
    - name: keyed
      match: *tasks
      imageExtractors: {Task: [{name: disks, path: /spec/disks/*, key: id, value: url, jmesPath: "trim_prefix(@, 'docker://')"}]}
      preconditions: {all: [{key: "{{ images.disks.boot.tag }}", operator: Equals, value: v3}]}
      verifyImages: [*digest]
    - {name: broken, match: *tasks, imageExtractors: {Task: [{path: /spec/disks/*/url}]}, verifyImages: [*digest]}
  resources:
    apiVersion: ci.example/v1
    kind: Task
    metadata: {name: t}
    spec: {steps: [{image: *resolved}, {image: "shop.example/tool:2"}], disks: [{id: boot, url: "docker://shop.example/disk:v3"}]}
  results:
    - "path t fail: missing digest for shop.example/tool:2"
    - "keyed t fail: missing digest for shop.example/disk:v3"
    - "broken t error: failed to extract images"
