#!/bin/sh
# Written by ad. Hooks and key bindings reach it through this script, whatever their PATH.
# Exits 127 when ad is no longer installed.
# shellcheck disable=SC3013 # every sh in use has -nt and -ef
export AGENT_DASHBOARD_DIR=@STATE@
node=@NODE@
entry=@ENTRY@

[ -x "$node" ] && [ -f "$entry" ] && exec "$node" "$entry" "$@"

# One of them has moved, as with a switch of Node version, and a running agent or tmux still has the old PATH.
# Version managers keep their versions side by side, so print the newest file whose path differs only in that.
in_any_version() {
  folder=$1 newest=''
  while folder=${folder%/*} && [ -n "$folder" ]; do
    case ${folder##*/} in v[0-9]* | [0-9]*) ;; *) continue ;; esac
    # Anyone can put a folder in a place like /tmp.
    [ -k "${folder%/*}" ] && continue
    for version in "${folder%/*}"/v[0-9]* "${folder%/*}"/[0-9]*; do
      file=$version${1#"$folder"}
      [ -f "$file" ] || continue
      if [ -z "$newest" ] || [ "$file" -nt "$newest" ]; then newest=$file; fi
    done
  done
  [ -n "$newest" ] && printf '%s\n' "$newest"
}

if [ -f "$entry" ] || entry=$(in_any_version "$entry"); then
  for node in "${entry%/lib/node_modules/*}/bin/node" "$node" "$(in_any_version "$node")" "$(command -v node)"; do
    [ -x "$node" ] && exec "$node" "$entry" "$@"
  done
fi

# This script is on an agent's PATH too. Other programs are called ad, and a version manager's shim outlives ours.
moved=$(command -v ad) || exit 127
[ "$moved" -ef "$0" ] && exit 127
"$moved" --help </dev/null 2>/dev/null | grep -q 'coding agents' || exit 127
exec "$moved" "$@"
