#!/bin/sh
# The agents' hook: hook.sh <agent> [its process id], with the payload on stdin.
# It runs on every tool call, so it only drops the payload into the inbox, and it never fails.
state=${AGENT_DASHBOARD_DIR:-$HOME/.agent-dashboard}
ad=$state/bin/ad
umask 077
exec 2>/dev/null

if [ ! -x "$ad" ] || [ ! -d "$state/inbox" ]; then
  [ -x "$ad" ] || ad=$(command -v ad) || exec cat >/dev/null
  mkdir -p "$state/inbox"
fi

# A process id can come round again while a backlog waits.
name=$$
while [ -e "$state/inbox/$name.event" ]; do name=$name-; done

{
  printf 'agent=%s\npid=%s\ntmux=%s\npane=%s\nlaunch=%s\ntask=%s\nworktree=%s\n\n' \
    "$1" "${2:-$PPID}" "$TMUX" "$TMUX_PANE" "$AD_LAUNCH" "$AD_TASK" "$AD_WORKTREE"
  cat
} >"$state/inbox/$name.part" && mv -f "$state/inbox/$name.part" "$state/inbox/$name.event"

# A live watcher keeps its file's time ahead of the clock; the id alone could be another program's by now.
# shellcheck disable=SC3013 # every sh in use has -nt
runs() { read -r pid <"$1" && kill -0 "$pid" && ! [ "$state/inbox/$name.event" -nt "$1" ]; }
starts() { read -r pid <"$state/watcher.starting" && kill -0 "$pid"; }
if ! runs "$state/watcher.pid" && ! starts; then
  "$ad" watch --detach </dev/null >/dev/null &
  echo $! >"$state/watcher.starting"
fi
exit 0
