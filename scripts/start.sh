#!/bin/sh
# `npm start` opens the demo; `npm start -- <args>` runs `ad <args>` where npm was called.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
sh "$root/scripts/ready.sh"
cd "${INIT_CWD:-.}"
[ $# -gt 0 ] || set -- demo
exec node "$root/bin/ad.cjs" "$@"
