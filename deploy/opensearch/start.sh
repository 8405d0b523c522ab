#!/usr/bin/env bash
# Runs a one-node OpenSearch in the foreground, on loopback and with no login: for trials and tests.
# The first run installs it from conda-forge with micromamba. See README.md beside this script.
#
#   deploy/opensearch/start.sh [PORT [DATA_DIR [-ESETTING=VALUE]...]]
set -euo pipefail

version=3.5.0
if ((EUID == 0)); then
    cache=/var/cache # not root's home, which the server's user can't enter
else
    cache=${XDG_CACHE_HOME:-$HOME/.cache}
fi
prefix=$(realpath -m "${SDSUM_OPENSEARCH_DIR:-$cache/sdsum/opensearch-$version}")
home=$prefix/libexec/opensearch
port=${1:-9200}
data=$(realpath -m "${2:-$prefix-data}")

fail() {
    echo "Error: $*" >&2
    exit 1
}

[[ $port =~ ^[0-9]+$ ]] || fail "usage: $0 [PORT [DATA_DIR [-ESETTING=VALUE]...]]"
umask 022

# The server needs `plugins`, which the package lacks. Made last, it also marks a finished install.
if [[ ! -d $home/plugins ]]; then
    command -v micromamba >/dev/null || fail "micromamba is needed to install OpenSearch; put it on PATH"
    echo "Installing OpenSearch $version in $prefix" >&2
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
        "opensearch=$version"
    mkdir "$home/plugins"
fi

# The server writes beside its settings, so it gets a copy, and the install stays untouched.
state=$data/opensearch
if [[ ! -d $state ]]; then
    mkdir -p "$state.new"/{config,data,logs}
    cp "$home"/config/* "$state.new/config"
    sed -i '/logs\//d' "$state.new/config/jvm.options"
    ((EUID != 0)) || chown -R nobody: "$state.new"
    mv "$state.new" "$state"
fi

as_server=()
if ((EUID == 0)); then # OpenSearch refuses to run as root
    as_server=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups)
    for folder in "$home" "$state"; do
        "${as_server[@]}" test -x "$folder" || fail "the user nobody can't enter $folder; choose another place"
    done
fi

export OPENSEARCH_JAVA_HOME=$prefix/lib/jvm
export OPENSEARCH_PATH_CONF=$state/config
export OPENSEARCH_JAVA_OPTS="-Xms512m -Xmx512m ${OPENSEARCH_JAVA_OPTS:-}"
echo "Starting OpenSearch at http://127.0.0.1:$port with its data in $state" >&2
cd "$state"
exec "${as_server[@]}" "$home/bin/opensearch" \
    -Ediscovery.type=single-node -Enetwork.host=127.0.0.1 -Ehttp.port="$port" \
    -Epath.data="$state/data" -Epath.logs="$state/logs" \
    -Ecluster.default_number_of_replicas=0 -Ecluster.routing.allocation.disk.threshold_enabled=false "${@:3}"
