name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - {os: ubuntu-24.04, target: x86_64-unknown-linux-musl}
          - {os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl}
          - {os: macos-15-intel, target: x86_64-apple-darwin}
          - {os: macos-15, target: aarch64-apple-darwin}
          - {os: windows-2025, target: x86_64-pc-windows-msvc, suffix: .exe, rustflags: -C target-feature=+crt-static}
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/dist/kyverno-rs${{ matrix.suffix }}
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install a C compiler for musl, which the allocator needs
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >>"$GITHUB_ENV"
      - name: Build
        run: |
          rustup toolchain install stable --profile minimal --target "$TARGET"
          cargo +stable build --profile dist --locked --target "$TARGET"
      - name: Check that the binary runs, and has the tag's version
        run: |
          "$BINARY" apply testdata/example/policies/shop-defaults.yaml -r testdata/example/manifests
          test "$("$BINARY" --version)" = "kyverno-rs ${GITHUB_REF_NAME#v}"
      - name: Check that the binary is static
        if: runner.os == 'Linux'
        run: file "$BINARY" | grep -E 'static(ally|-pie) linked'
      - name: Pack
        run: |
          mkdir pack
          cp -R "$BINARY" LICENSE README.md completions man pack
          tar -czf "kyverno-rs-$TARGET.tar.gz" -C pack .
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: kyverno-rs-*.tar.gz
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Publish the archives with their checksums
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          for archive in kyverno-rs-*.tar.gz; do
            sha256sum "$archive" >"$archive.sha256"
          done
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes kyverno-rs-*
