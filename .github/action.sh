#!/usr/bin/env bash
# The body of action.yml. Keep it working on bash 3.2, which macOS runners have.
set -eo pipefail

etcdlint=$INPUT_BINARY
if [[ -z $etcdlint ]]; then
    cargo install --quiet --locked --no-default-features --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/etcdlint"
    etcdlint=$RUNNER_TEMP/etcdlint/bin/etcdlint
fi

read -r -a flags <<<"${INPUT_ARGS//$'\n'/ }"
paths=()
while IFS= read -r path; do
    [[ -z $path ]] || paths+=("$path")
done <<<"$INPUT_PATHS"

if [[ -n $INPUT_BASE_REF ]]; then
    base=$(mktemp -d "$RUNNER_TEMP/etcdlint-base.XXXXXX")
    depth=()
    [[ $(git rev-parse --is-shallow-repository) == false ]] || depth=(--depth=1)
    git fetch --quiet "${depth[@]}" -- origin "$INPUT_BASE_REF"
    git worktree add --quiet --detach "$base" FETCH_HEAD
    trap 'git worktree remove --force "$base"' EXIT
    flags+=(--previous "$base")
fi

check() {
    "$etcdlint" check --format "$1" "${flags[@]}" -- "${paths[@]}" </dev/null
}

if [[ -n $INPUT_SARIF_FILE ]]; then
    # The run below gives the same status and the same messages.
    check sarif >"$INPUT_SARIF_FILE" 2>/dev/null || true
fi
check github
