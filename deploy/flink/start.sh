#!/usr/bin/env bash
# Runs Beam's Flink job server in the foreground, on loopback and with no login: for trials and tests.
# The first run fetches its libraries with Maven. See docs/deploying.md.
#
#   deploy/flink/start.sh [PORT]
set -euo pipefail

fail() {
    echo "Error: $*" >&2
    exit 1
}

here=$(dirname "$(realpath "$0")")
port=${1:-8099}
cache=${SDSUM_FLINK_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/sdsum/flink}
libraries=$(realpath -m "$cache/$(sha256sum <"$here/pom.xml" | cut -c1-12)")

[[ $port =~ ^[0-9]+$ ]] || fail "usage: $0 [PORT]"
command -v javac >/dev/null || fail "a Java 25 JDK is needed to run Flink; put its bin folder on PATH"

if [[ ! -d $libraries ]]; then
    command -v mvn >/dev/null || fail "Maven 3.10 is needed to fetch the job server; put mvn on PATH"
    echo "Fetching the job server into $libraries" >&2
    rm -rf "$libraries.new"
    mvn --batch-mode --quiet --strict-checksums --file "$here/pom.xml" dependency:copy-dependencies \
        -DoutputDirectory="$libraries.new" >&2
    mv "$libraries.new" "$libraries"
fi

echo "Starting the job server at 127.0.0.1:$port" >&2
# Flink's serialisers look inside the JDK's own classes.
exec java --source 25 --class-path "$libraries/*" --add-opens=java.base/java.{lang,util}=ALL-UNNAMED \
    --enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow \
    -Djava.net.preferIPv4Stack=true \
    -Dorg.slf4j.simpleLogger.defaultLogLevel=warn \
    -Dorg.slf4j.simpleLogger.log.org.apache.beam.runners.jobsubmission=info \
    "$here/JobServer.java" --job-host=127.0.0.1 --job-port="$port" --artifact-port=0 --expansion-port=0 \
    --artifacts-dir="$cache/staging" --flink-master='[local]' --flink-conf-dir="$here"
