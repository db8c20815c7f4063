#!/bin/bash
# Builds the Dockerfile and runs the image without a Docker engine. Run it as root, on Debian or Ubuntu.
# Needs buildah, curl and Docker Compose, and debootstrap unless BASE names an image that buildah has.
#
#   scripts/check_image.sh [compose] [base] [build] [run]     With no step named, all four.
#
# WORK keeps the images between calls. CA_BUNDLE is for a proxy with its own certificate authority.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
chmod 755 "$scratch"
work=${WORK:-$scratch}
base=${BASE:-localhost/wordwell-base}
image=localhost/wordwell
port=${PORT:-18000}
export BUILDAH_ISOLATION=chroot
buildah=(buildah --storage-driver vfs --root "$work/images" --runroot "$work/run")

clean_up() {
    [ -z "${server:-}" ] || kill "$server" 2>/dev/null || true
    [ -z "${container:-}" ] || "${buildah[@]}" rm "$container" >/dev/null
    rm -rf "$scratch"
}
trap clean_up EXIT

step_compose() {
    local compose=(docker compose)
    if command -v docker-compose >/dev/null; then compose=(docker-compose); fi
    "${compose[@]}" --profile '*' config --quiet
}

step_base() {
    [ -z "${BASE:-}" ] || return 0
    debootstrap --variant=minbase --include=python3,python3-venv,ca-certificates bookworm "$scratch/root" >/dev/null
    rm -rf "$scratch"/root/var/cache/apt/archives/*.deb
    container=$("${buildah[@]}" from scratch)
    "${buildah[@]}" add --quiet "$container" "$scratch/root" /
    "${buildah[@]}" config --env PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$container"
    "${buildah[@]}" commit --quiet --rm "$container" "$base"
    container=
}

step_build() {
    "${buildah[@]}" build --format docker --pull-never --build-arg BASE="$base" \
        ${CA_BUNDLE:+--secret "id=ca,src=$CA_BUNDLE"} --tag "$image" .
}

# inside USER MODE COMMAND...: in the image, with the models mounted `ro` or `rw`.
inside() {
    "${buildah[@]}" run --user "$1" --env WORDWELL_HTTP_PORT="$port" --env WORDWELL_HOST=127.0.0.1 \
        --volume "$scratch/models:/models:$2" --volume "$scratch/data:/data:ro" "$container" -- "${@:3}"
}

get() {
    curl --noproxy '*' --fail --silent --retry 60 --retry-delay 1 --retry-all-errors "http://127.0.0.1:$port$1"
}

step_run() {
    container=$("${buildah[@]}" from --pull-never "$image")
    local root
    root=$("${buildah[@]}" mount "$container")
    cp -a "$root/models" "$scratch/models"  # As Docker fills a new volume, with owner and mode.
    mkdir "$scratch/data"
    for _ in $(seq 200); do echo "the cat sat on the mat while the dog lay on the rug"; done >"$scratch/data/text"
    test "$("${buildah[@]}" run "$container" -- id -u)" = 10001

    touch "$scratch/started"
    inside 54321:54321 ro sh -c 'echo $$ >/tmp/pid; exec wordwell serve /models --starter' 2>"$scratch/log" &
    local runner=$!
    get /readyz >/dev/null || { cat "$scratch/log"; exit 1; }
    server=$(cat "$root/tmp/pid")  # buildah's chroot isolation shares the host's process ids.
    get "/v1/models/en/neighbors?word=king&k=3" && echo
    get /docs >/dev/null

    local check
    mapfile -t check < <("${buildah[@]}" inspect --type image --format \
        '{{range slice .Docker.Config.Healthcheck.Test 1}}{{println .}}{{end}}' "$image" | grep .)
    inside 54321:54321 ro "${check[@]}"

    inside 10001:10001 rw wordwell --quiet train fasttext /data/text --out /models/mine
    get "/v1/models/mine/neighbors?word=cat&k=3" && echo

    kill -TERM "$server"
    wait "$runner"
    server=
    if inside 54321:54321 ro "${check[@]}" 2>/dev/null; then echo "The health check cannot fail." && exit 1; fi
    local written
    written=$(find "$root" -path "$root/tmp" -prune -o -type f -newer "$scratch/started" -print)
    [ -z "$written" ] || { echo "Written outside /tmp: $written"; exit 1; }
}

for step in ${*:-compose base build run}; do
    "step_$step"
    echo "$step: ok"
done
