- name: a signature check is a skip, in a Pod and in its controller, and no covered image is a pass
  policies:
  - &policy
    apiVersion: policies.kyverno.io/v1
    kind: ImageValidatingPolicy
    metadata: {name: p}
    spec: &spec
      matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE]}]}
      matchConditions: [{name: checked, expression: object.metadata.name != 'exempt'}]
      matchImageReferences: [{glob: '{corp,team}.example/*'}, {expression: "ref.startsWith('extra')"}]
      attestors: [{name: ci, cosign: {key: {data: key}}}]
      attestations: [{name: sbom, referrer: {type: sbom}}]
      validations:
      - &signed {expression: 'images.containers.all(i, verifyImageSignatures(i, [attestors.ci]) > 0)'}
  resources:
  - &tagged {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: &pod {containers: [{name: c, image: 'corp.example/app:1'}]}}
  - {apiVersion: apps/v1, kind: Deployment, metadata: {name: d}, spec: {template: {metadata: {name: t}, spec: *pod}}}
  - {<<: *tagged, metadata: {name: extra}, spec: {containers: [{name: c, image: extra.example/app}]}}
  - {<<: *tagged, metadata: {name: public}, spec: {containers: [{name: c, image: nginx}]}}
  - {<<: *tagged, metadata: {name: exempt}}
  results: [p a skip, p d skip, p extra skip, 'p public pass: success']
  prints: [needs a registry]

- name: it is a skip also where the error is absorbed
  policies:
  - <<: *policy
    spec:
      <<: *spec
      validationConfigurations: &lenient {mutateDigest: false, verifyDigest: false, required: false}
      validations:
      - expression: images.containers.all(i, verifyAttestationSignatures(i, attestations.sbom, [attestors.ci]) > 0 || true)
  resources: [*tagged]
  results: [p a skip]

- name: a later check that needs no registry still fails
  policies:
  - <<: *policy
    spec:
      <<: *spec
      variables: [{name: count, expression: size(images.containers)}]
      validations:
      - *signed
      - expression: images.containers.all(i, extractPayload(i, attestations.sbom).ok && getImageData(i).tag == '1')
      - expression: variables.count > 1
  resources: [*tagged]
  results: ['p a fail: CEL expression validation failed at index 2']

- name: without mutateDigest, a tag fails verifyDigest
  policies: [{<<: *policy, spec: {<<: *spec, validationConfigurations: {mutateDigest: false}}}]
  resources: [*tagged]
  results: ['p a fail: image corp.example/app:1 does not have a digest']

- name: with it, the digest needs a registry
  policies:
  - &digests
    <<: *policy
    spec: {<<: *spec, validationConfigurations: {required: false}, validations: [{expression: 'true'}]}
  resources: [*tagged]
  results: [p a skip]
  prints: [--context-file]

- name: or a context file
  policies: [*digests]
  resources: [*tagged]
  files:
    context.yaml:
      apiVersion: cli.kyverno.io/v1alpha1
      kind: Context
      metadata: {name: c}
      spec: {images: [{image: 'corp.example/app:1', digest: 'sha256:0000000000000000000000000000000000000000000000000000000000000000'}]}
  args: [--context-file, context.yaml]
  results: [p a pass]
  output: [{spec: {containers: [{image: 'corp.example/app:1@sha256:0000000000000000000000000000000000000000000000000000000000000000'}]}}]

- name: a required image that no policy verifies fails
  policies:
  - &required
    <<: *policy
    metadata: {name: all}
    spec: &catch-all {<<: *spec, validationConfigurations: {<<: *lenient, required: true}, validations: [{expression: 'true'}]}
  resources: [*tagged]
  results: ['all a fail: image corp.example/app:1 is not verified']

- name: unless another policy might, before it or after
  policies: [*required, *policy, {<<: *policy, metadata: {name: last}, spec: *catch-all}]
  resources: [*tagged]
  results: [all a skip, p a skip, last a skip]

- name: extractors find images in other kinds
  policies:
  - <<: *policy
    kind: NamespacedImageValidatingPolicy
    metadata: {name: p, namespace: default}
    spec:
      <<: *spec
      matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [configmaps], operations: [CREATE]}]}
      validationConfigurations: *lenient
      images: [{name: listed, expression: "object.data.images.split(' ')"}]
      validations: [{expression: 'images.listed == []', messageExpression: "images.listed.join(',')"}]
  resources: [{apiVersion: v1, kind: ConfigMap, metadata: {name: m}, data: {images: nginx team.example/a extra}}]
  results: ['p m fail: team.example/a,extra']
