# `language: rust` would ignore Cargo.lock, so pip builds the binary, as pyproject.toml says.

# pre-commit appends the staged names to `args`, so `--files` must stay last, also in `args` of your own.
# Every file is passed on, since a chart or a kustomization can read one of any name.
- id: kyverno-rs
  name: kyverno-rs check
  description: Check the staged manifests and the targets that staged files feed, or all configured ones when a policy or the configuration is staged
  entry: kyverno-rs apply
  args: [--files]
  language: python
  require_serial: true

- id: kyverno-rs-fix
  name: kyverno-rs fix
  description: Check as the kyverno-rs hook does, and write the mutations to the files
  entry: kyverno-rs apply --write
  args: [--files]
  language: python
  require_serial: true

# These two always run, since a commit that only deletes a policy can break a test, and it has no file to match.
- id: kyverno-rs-lint
  name: kyverno-rs lint
  description: Lint the configured policies, exceptions and tests, or the paths in `args`
  entry: kyverno-rs lint
  language: python
  pass_filenames: false
  always_run: true
  require_serial: true

- id: kyverno-rs-test
  name: kyverno-rs test
  description: Run every kyverno-test.yaml in the repository, or with empty `args` the configured tests
  entry: kyverno-rs test
  args: [.]
  language: python
  pass_filenames: false
  always_run: true
  require_serial: true
