#!/bin/sh
# Written by ad. Hooks and key bindings reach it through this script, whatever their PATH.
# Exits 127 when ad is no longer installed.
export AGENT_DASHBOARD_DIR=@STATE@
node=@NODE@
entry=@ENTRY@

[ -x "$node" ] || node=$(command -v node) || exit 127
[ -f "$entry" ] && exec "$node" "$entry" "$@"

# It has moved, as it does with a switch of Node version.
moved=$(command -v ad) || exit 127
# shellcheck disable=SC3013 # every sh in use has -ef
[ "$moved" -ef "$0" ] && exit 127
exec "$moved" "$@"
