name: etcdlint
description: Check that the etcd in Kubernetes manifests and charts will start, form a cluster, stay up and keep its data

inputs:
  paths:
    description: Files, directories, charts or overlays, one a line
    default: .
  args:
    description: More flags for `etcdlint check`, separated by white space
    default: ""
  base-ref:
    description: A branch or commit of `origin` that is deployed now. Turns on the upgrade checks
    default: ""
  sarif-file:
    description: Also write a SARIF report to this file
    default: ""
  binary:
    description: An etcdlint that is already installed. Without it, the action builds its own source with cargo
    default: ""

runs:
  using: composite
  steps:
    # Inputs travel in variables: pasted into the script, they would be run.
    - name: Run etcdlint
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.github/action.sh"'
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_BASE_REF: ${{ inputs.base-ref }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_BINARY: ${{ inputs.binary }}
