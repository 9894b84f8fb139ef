# shellcheck shell=bash
# What the check scripts share: a scratch folder, tools installed under target/, and assertions.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Neither the user's Git settings nor an enclosing hook may reach the scratch repositories.
unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE
export GIT_CONFIG_GLOBAL=/dev/null NO_COLOR=1
export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.com GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.com

fail() {
  echo "FAIL $*" >&2
  exit 1
}

# need PROGRAM PACKAGE: installs the conda-forge package, unless the program is at hand.
need() {
  local prefix=$root/target/tools action=create
  PATH=$PATH:$prefix/bin
  if command -v "$1" >/dev/null; then return; fi
  command -v micromamba >/dev/null || fail "$1 is missing: install it, or micromamba to fetch it"
  [[ ! -d $prefix/conda-meta ]] || action=install
  micromamba "$action" --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$2"
}

# use_binary FILE: makes it the `kyverno-rs` on the PATH.
use_binary() {
  mkdir "$scratch/bin"
  cp "$1" "$scratch/bin/kyverno-rs"
  PATH=$scratch/bin:$PATH
}

# commit_folder FOLDER: makes it a repository with one commit.
commit_folder() {
  git -C "$1" init --quiet --initial-branch main
  git -C "$1" add --all
  git -C "$1" commit --quiet --message Start
}

# copy_head FOLDER: a repository with the committed source, which is whole even if this clone is shallow.
copy_head() {
  mkdir "$1"
  git -C "$root" archive HEAD | tar -x -C "$1"
  commit_folder "$1"
}

# expect NAME CODE COMMAND...: checks the exit code, and keeps the output for `printed`.
expect() {
  local status=0
  "${@:3}" >"$scratch/output" 2>&1 || status=$?
  if [[ $status != "$2" ]]; then
    cat "$scratch/output"
    fail "$1: exit code $status, not $2"
  fi
  echo "ok: $1"
}

# printed REGEX: the last command's output has a line that matches.
printed() {
  if ! grep -Eq -- "$1" "$scratch/output"; then
    cat "$scratch/output"
    fail "the output lacks \`$1\`"
  fi
}
