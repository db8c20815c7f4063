#!/bin/bash
# Installs the built wheel, and then the committed tree by its git URL, outside the checkout. Each must serve a starter.
set -euo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD
uv=$checkout/.venv/bin/uv
scratch=$(mktemp -d)
trap '[ -z "${server:-}" ] || kill "$server" 2>/dev/null; rm -rf "$scratch"' EXIT

"$uv" build --quiet --out-dir "$scratch/dist"
cd "$scratch"
for source in "$scratch"/dist/*.whl "git+file://$checkout"; do
    rm -rf venv
    "$uv" venv --quiet --python "$checkout/.venv/bin/python" venv
    "$uv" pip install --quiet --python venv "$source"
    port=$(venv/bin/python -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
    venv/bin/wordwell serve --port "$port" 2>log &
    server=$!
    venv/bin/python - "http://127.0.0.1:$port" <<'PYTHON' || { cat log; exit 1; }
import sys

import httpx

client = httpx.Client(base_url=sys.argv[1], transport=httpx.HTTPTransport(retries=8), trust_env=False)
question = {"positive": ["king", "woman"], "negative": ["man"]}
assert client.post("/v1/models/en/analogy", json=question).json()["neighbors"][0]["word"] == "queen"
assert client.get("/").is_success and client.get("/docs").is_success
PYTHON
    kill "$server"
    wait "$server" || true
    server=
    echo "Installed and served: ${source##*/}"
done
