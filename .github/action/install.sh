#!/usr/bin/env bash
# Puts the action's own version on the PATH: the released binary for a version tag, or else a build of its source.
set -euo pipefail

root=$RUNNER_TEMP/kyverno-rs-${ACTION_REF//[^A-Za-z0-9.]/-}
case $RUNNER_OS-$RUNNER_ARCH in
  Linux-X64) target=x86_64-unknown-linux-musl ;;
  Linux-ARM64) target=aarch64-unknown-linux-musl ;;
  macOS-X64) target=x86_64-apple-darwin ;;
  macOS-ARM64) target=aarch64-apple-darwin ;;
  Windows-X64) target=x86_64-pc-windows-msvc ;;
  *) target= ;;
esac

download() {
  local archive=kyverno-rs-$target.tar.gz file
  mkdir -p "$root/bin"
  cd "$root"
  for file in "$archive" "$archive.sha256"; do
    curl --fail --silent --show-error --location --retry 3 --output "$file" \
      "$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$ACTION_REF/$file"
  done
  if [[ $RUNNER_OS == macOS ]]; then
    shasum -a 256 -c "$archive.sha256"
  else
    sha256sum -c "$archive.sha256"
  fi
  tar -xzf "$archive" -C bin
}

if [[ -x $root/bin/kyverno-rs ]]; then
  echo "kyverno-rs is already installed"
elif [[ $target && $ACTION_REF =~ ^v[0-9]+\.[0-9]+\.[0-9]+$ ]]; then
  download
else
  # From its own folder, so that the checked repository's toolchain file and Cargo settings do not apply.
  cd "$GITHUB_ACTION_PATH"
  cargo install --locked --path . --root "$root" --target-dir "$root/build"
fi
echo "$root/bin" >>"$GITHUB_PATH"
