name: kyverno-rs
description: Apply Kyverno policies to manifests, overlays and charts, and show the findings in the pull request
branding:
  icon: shield
  color: blue

inputs:
  command:
    description: apply, lint or test
    default: apply
  args:
    description: >-
      Paths and flags, split at white space, such as `policies --flux clusters/prod`. No quote, glob or variable is expanded.
      Targets need `kustomize` or `helm` on the PATH.
    default: ""
  working-directory:
    description: The folder to run in
    default: .
  sarif-file:
    description: Where apply and lint also write SARIF, from the working directory
    default: ""
  summary:
    description: Whether apply and lint add their findings to the job summary
    default: "true"

# Inputs reach the scripts through the environment alone, so that none can become shell code.
runs:
  using: composite
  steps:
    - name: Install kyverno-rs
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/install.sh"
    - name: Run kyverno-rs
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_SUMMARY: ${{ inputs.summary }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/run.sh"
