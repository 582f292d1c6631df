#!/bin/sh
# Written by ad. The machine that this one runs tasks for reaches ad, and the repositories, through this script.
build=${0%/*}
place=${build%/*}
node=@NODE@
# The other machine takes this for "not installed", and looks for Node again.
[ -x "$node" ] || exit 97
# shellcheck disable=SC2123
PATH=@PATH@
export PATH LANG=@LOCALE@ AGENT_DASHBOARD_DIR="$place/state" TMUX_TMPDIR="$place"
unset TMUX TMUX_PANE
cd "$place" || exit 1

if [ "$1" = git ]; then
  # git would take whatever the login has printed for its peer's words.
  printf '\n@ad@\n'
  exec git "$2" "repos/$3.git"
fi
exec "$node" "$build/bin/ad.cjs" "$@"
