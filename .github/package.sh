#!/usr/bin/env bash
# package.sh BINARY TAG TARGET: writes etcdlint-VERSION-TARGET.tar.gz into the working directory.
set -euo pipefail
binary=$1 version=${2#v} target=$3
checkout=$(dirname "$0")/..

built=$("$binary" --version)
if [[ $built != "etcdlint $version" ]]; then
    echo "error: the tag is $2, but the binary is $built" >&2
    exit 1
fi

name=etcdlint-$version-$target
staging=$(mktemp -d)
trap 'rm -r "$staging"' EXIT
mkdir -p "$staging/$name/completions"
cp "$binary" "$checkout/README.md" "$checkout/etcdlint.schema.json" "$staging/$name"
"$binary" man --out-dir "$staging/$name/man"
"$binary" completions bash >"$staging/$name/completions/etcdlint.bash"
"$binary" completions zsh >"$staging/$name/completions/_etcdlint"
"$binary" completions fish >"$staging/$name/completions/etcdlint.fish"
tar -czf "$name.tar.gz" -C "$staging" "$name"
