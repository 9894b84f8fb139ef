name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: rustup default stable && rustup update stable
      - run: .ci/run

  action:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup default stable && rustup update stable
      - uses: ./
        with:
          args: testdata/example/policies/shop-defaults.yaml -r testdata/example/manifests
          sarif-file: kyverno.sarif
      - run: test -s kyverno.sarif
        shell: bash
