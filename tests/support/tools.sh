# shellcheck shell=bash
# Installs what the suites on real servers need. Source this file; every function is safe to repeat,
# also from several shells at once.

CHECKOUT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export ETCDLINT_TOOLS=${ETCDLINT_TOOLS:-$CHECKOUT/.tools}

fail() {
    echo "error: $*" >&2
    return 1
}

# need COMMAND WHY
need() {
    command -v "$1" >/dev/null || fail "$1 is not on PATH; it is needed $2"
}

# once NAME RECIPE COMMAND...: runs COMMAND unless it has already succeeded for this RECIPE.
once() {
    local stamp=$ETCDLINT_TOOLS/stamps/$1 recipe=$2
    shift 2
    mkdir -p "${stamp%/*}"
    (
        flock 9 || exit
        [[ -f $stamp && $(<"$stamp") == "$recipe" ]] && exit
        "$@" 9>&- && printf %s "$recipe" >"$stamp"
    ) 9>"$stamp.lock"
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Puts python, pytest, ruff and mypy on PATH.
install_python() {
    once venv "$(<"$CHECKOUT/tests/requirements.txt")" _create_venv || return
    export PATH=$ETCDLINT_TOOLS/venv/bin:$PATH
}

_create_venv() {
    python3 -m venv "$ETCDLINT_TOOLS/venv" &&
        "$ETCDLINT_TOOLS/venv/bin/pip" install -q --disable-pip-version-check -r "$CHECKOUT/tests/requirements.txt"
}

# install_conda NAME PACKAGE...: conda-forge packages in $ETCDLINT_TOOLS/conda/NAME, put on PATH.
install_conda() {
    local name=$1
    shift
    once "conda-$name" "$*" _create_conda_prefix "$ETCDLINT_TOOLS/conda/$name" "$@" || return
    export PATH=$ETCDLINT_TOOLS/conda/$name/bin:$PATH
}

_create_conda_prefix() {
    local prefix=$1
    shift
    need micromamba "to install $* from conda-forge" &&
        rm -rf "$prefix" &&
        micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$@"
}

# install_debian PACKAGE...: installs on the system those that it lacks.
install_debian() {
    local package missing=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    need apt-get "to install ${missing[*]}" &&
        as_root apt-get -qq update &&
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get -qq -o DPkg::Lock::Timeout=300 install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# $ETCDLINT_TOOLS/etcd/3.4/{etcd,etcdctl} and $ETCDLINT_TOOLS/etcd/{3.5,3.6,3.7}/etcd,
# with the system tools that tests/support/sandbox.py runs them with.
install_etcd() {
    local series
    install_debian iproute2 openssl || return
    once etcd-3.4 debian _unpack_debian_etcd "$ETCDLINT_TOOLS/etcd/3.4" || return
    for series in 3.5 3.6 3.7; do
        once "etcd-$series" "$(<"$CHECKOUT/tests/support/etcd/$series/go.mod")" _build_etcd "$series" || return
    done
}

# Unpacked, not installed: the package would start a service.
_unpack_debian_etcd() {
    local target=$1 package
    need apt-get "to download Debian's etcd 3.4" && mkdir -p "$target" || return
    (
        cd "$target" || exit
        download() { apt-get -qq -o APT::Sandbox::User="$(id -un)" download etcd-server etcd-client; }
        download || { as_root apt-get -qq update && download; } || exit
        for package in ./*.deb; do
            dpkg-deb --fsys-tarfile "$package" | tar -x --strip-components=3 ./usr/bin && rm "$package" || exit
        done
    ) || return
    [[ $("$target/etcd" --version) == *"Version: 3.4."* ]] ||
        fail "this system's etcd-server package is not etcd 3.4; Debian 12's is"
}

# Inlining and debug data only lengthen the build. The three go.mod files agree on gRPC and
# what it imports, so those are compiled once.
_build_etcd() {
    need go "to build etcd $1" &&
        CGO_ENABLED=0 go build -C "$CHECKOUT/tests/support/etcd/$1" -trimpath -buildvcs=false \
            -gcflags='all=-l -dwarf=false' -ldflags='-s -w' \
            -o "$ETCDLINT_TOOLS/etcd/$1/etcd" go.etcd.io/etcd/server/v3
}

# Sets $ETCDLINT to a debug build of this checkout, unless it already names a binary.
find_etcdlint() {
    if [[ -z ${ETCDLINT:-} ]]; then
        need cargo "to build etcdlint" && cargo build -q --locked --manifest-path "$CHECKOUT/Cargo.toml" || return
        ETCDLINT=${CARGO_TARGET_DIR:-$CHECKOUT/target}/debug/etcdlint
    fi
    [[ -x $ETCDLINT ]] || fail "no etcdlint binary at $ETCDLINT" || return
    ETCDLINT=$(realpath "$ETCDLINT")
    export ETCDLINT
}
