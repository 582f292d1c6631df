#!/bin/sh
# Brings a fresh or changed checkout to where `ad` runs. Prints to stderr only.
set -eu
cd "$(dirname "$0")/.."
exec >&2

[ "${1:-}" = --no-tmux ] || sh scripts/install-tmux.sh

# shellcheck disable=SC3013 # every sh in use has -nt
if [ ! -f node_modules/.package-lock.json ] || [ package-lock.json -nt node_modules/.package-lock.json ]; then
  npm ci --include=dev --ignore-scripts --no-audit --no-fund --dry-run=false </dev/null
fi

if [ ! -f dist/main.cache ] || [ -n "$(find src worktrees scripts package.json -newer dist/main.cache)" ]; then
  npm run --silent build </dev/null
fi
