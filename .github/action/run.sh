#!/usr/bin/env bash
# Runs the action's command, and exits with its code.
set -euo pipefail

# `read` splits without expanding anything. It reports the end of its input as a failure.
read -r -d '' -a words <<<"$INPUT_ARGS" || true
arguments=("$INPUT_COMMAND" ${words[@]+"${words[@]}"})
status=0

case $INPUT_COMMAND in
  apply | lint)
    summary=$(mktemp "$RUNNER_TEMP/summary.XXXXXX")
    arguments+=(--output-format github)
    [[ $INPUT_SUMMARY != true ]] || arguments+=(--report "markdown=$summary")
    [[ -z $INPUT_SARIF_FILE ]] || arguments+=(--report "sarif=$INPUT_SARIF_FILE")
    kyverno-rs "${arguments[@]}" || status=$?
    cat "$summary" >>"$GITHUB_STEP_SUMMARY"
    ;;
  test)
    # Its table is not escaped for the runner, so workflow commands are off while it prints.
    token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
    echo "::stop-commands::$token"
    kyverno-rs "${arguments[@]}" 2>&1 || status=$?
    echo "::$token::"
    ;;
  *)
    echo "::error::the input \`command\` must be apply, lint or test"
    status=1
    ;;
esac
exit "$status"
