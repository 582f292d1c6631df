#!/bin/sh
# The command of every pane that ad opens: pane.sh <launch file>.
# The file sets the environment and the arguments, which may be too long for a tmux command.
# In a script, bash 3 never learns that a job was suspended. It is the sh of macOS, which has dash too.
case $#:${BASH_VERSION-} in 1:3.*) [ ! -x /bin/dash ] || exec /bin/dash "$0" "$1" once ;; esac

ad_file=$1
ad_hook=${0%/*}/hook.sh
ad_directory='' ad_opening='' ad_leftover='' ad_shell='' ad_waits=0
# shellcheck disable=SC1090
. "$ad_file"

report() { printf '%s' "$1" | /bin/sh "$ad_hook" ad; }
# There is no prompt here to come back from, so Ctrl-Z would strand the program.
# This is no loop, because bash leaves a loop in which a job is suspended.
see_through() {
  ad_code=$1
  [ "$1" -gt 128 ] || return 0
  case $(kill -l "$1" 2>/dev/null) in TSTP | STOP | TTIN | TTOU) ;; *) return 0 ;; esac
  fg >/dev/null
  see_through $?
}

cd "$ad_directory" || exit
report "$ad_opening"

# A plain command may report on its socket at once, and the watcher may only just be starting.
while [ "$ad_waits" -gt 0 ] && [ ! -S "$AD_SOCKET" ]; do
  sleep 0.05
  ad_waits=$((ad_waits - 1))
done
# ad waits for this file to go, and may then stop the program, so nothing slow comes between. It may hold secrets.
rm -f "$ad_file"

# Job control makes tmux see the program as the pane's command; the trap survives its Ctrl-C.
set -m
trap : INT
"$@"
see_through $?
set +m

report "{\"session\":\"$AD_LAUNCH\",\"event\":{\"type\":\"exited\",\"code\":$ad_code}}"
rm -f "$ad_leftover"
unset AD_LAUNCH AD_SOCKET
[ -z "$ad_shell" ] || exec "$ad_shell"
