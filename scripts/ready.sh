#!/bin/sh
# Brings a fresh or changed checkout to where `ad` runs. Prints to stderr only.
set -eu
cd "$(dirname "$0")/.."
exec >&2

[ "${1:-}" = --no-tmux ] || sh scripts/install-tmux.sh

# `npm install -g` hands its flags down to the npm below.
export npm_config_global=false npm_config_location=project npm_config_dry_run=false

# shellcheck disable=SC3013 # every sh in use has -nt
if [ ! -x node_modules/.bin/tsx ] || [ package-lock.json -nt node_modules/.package-lock.json ]; then
  npm ci --include=dev --ignore-scripts --no-audit --no-fund </dev/null
fi

if [ ! -f dist/main.js ] || [ -n "$(find src worktrees scripts package.json -newer dist/main.js)" ]; then
  npm run --silent build </dev/null
fi
