#!/bin/sh
# The agents' hook: hook.sh <agent> [its process id] [mode], with the payload on stdin.
# It runs on every tool call, so it drops the payload into the inbox and is done. The modes add to that:
#   gate    asks the gates about the payload's "command", if one of them might care
#   advise  asks the gates, and drops nothing
#   dialog  waits beside the agent's dialog, so that ad can answer that very one
agent=$1 mode=$3
state=${AGENT_DASHBOARD_DIR:-$HOME/.agent-dashboard}
ad=$state/bin/ad
umask 077
exec 3>&2 2>/dev/null

if [ ! -x "$ad" ] || [ ! -d "$state/inbox" ]; then
  [ -x "$ad" ] || ad=$(command -v ad) || exec cat >/dev/null
  mkdir -p "$state/inbox"
fi

# Agents show a hook that exits 1, and go on. 127 means that ad was uninstalled.
ask_gates() { "$ad" hook "$agent" 2>&3 || [ $? = 127 ] || return 1; }

if [ "$mode" = advise ]; then
  ask_gates
  exit
fi

# Fails if a gate might care about the command in its input. It may be wrong that way, never the other.
# shellcheck disable=SC2016
prefilter='
{ text = text $0 }
END {
  if (!match(text, /"command" *: *"/)) exit 0
  text = substr(text, RSTART + RLENGTH)
  gsub(/\\\\/, "\001", text); gsub(/\\"/, "", text); sub(/".*/, "", text)
  if (text ~ /\$(\047|\\u0027)|\\u00[2-7]/) exit 1
  gsub(/\001\\n/, "", text); gsub(/\\n/, ";", text); gsub(/\\[tr]|\001[nt] /, " ", text)
  spaced = text; gsub(/\001[nt]/, " ", spaced)
  text = " " tolower(text " ; " spaced) " "; gsub(/[\001\047]/, "", text)
  # A name may be pieced together.
  if (text ~ /[$`]/ && text ~ /[ ;&|(][a-z_][a-z0-9_]*=|[a-z][$`]|[)}`][a-z]/ || text ~ /[a-z]\{.*,|,[a-z]*\}[a-z]/) exit 1
  gsub(/git +((-c|--no-pager) +([^ $`;&|]+ +)?)*(status|log|diff|show|add|fetch|blame|grep|ls-files|rev-parse|remote) /, " ", text)
  gsub(/git +(status|log|diff|show|add|fetch|blame|grep|ls-files|rev-parse|remote)[;&|)]/, ";", text)
  if (text ~ /[^a-z0-9_.]git[^a-z0-9_.\/]|codex-companion/) exit 1
  if (text ~ /[^a-z0-9_]rm[^a-z0-9_]/ && text ~ /-[a-z]*[rx]|[$`*]|xargs|parallel|-exec|-ok/) exit 1
  if (text ~ /find.* -delete|rimraf|del-cli|[^a-z0-9_]ad .*( -[a-z]*f|--purge|approve|trust)/) exit 1
  if (text ~ /[^a-z0-9_]gh[^a-z0-9_]/ && text ~ /create|new|merge|[$`]/) exit 1
}'

# A process id can come round again while a backlog waits.
file=$state/inbox/$$
while [ -e "$file.event" ] || [ -e "$file.whole" ]; do file=$file-; done

code=0 request='' waits=$state/requests/$$
[ "$mode" != gate ] || payload=$(cat)
if [ "$mode" = dialog ] && true >"$file.part" && mkdir -p "$state/requests" && mkfifo "$waits.pipe"; then
  trap 'rm -f "$waits".*' EXIT
  trap 'exit 0' HUP INT TERM
  request=$$
  exec 4<>"$waits.pipe"
  ln -f "$file.part" "$waits.event"
fi
write_event() {
  printf 'agent=%s\npid=%s\ntmux=%s\npane=%s\nlaunch=%s\ntask=%s\nworktree=%s\nrequest=%s\n\n' \
    "$agent" "$1" "$TMUX" "$TMUX_PANE" "$AD_LAUNCH" "$AD_TASK" "$AD_WORKTREE" "$request" &&
    if [ "$mode" = gate ]; then printf '%s\n' "$payload"; else cat; fi
}
written=1
write_event "${2:-$PPID}" >"$file.part" || written=''

might_matter() {
  case $payload in *'"command"'*) ;; *) return 1 ;; esac
  # Some awks take seconds over a line of megabytes, and some shells over cutting a long text.
  [ -n "$written" ] && [ "${#payload}" -le 100000 ] || return 0
  if [ "${#payload}" -le 4000 ]; then
    typed=${payload#*\"command\":\"}
    # Most commands plainly matter or plainly do not. That spares them awk.
    case ${typed%%\"*} in
      *'git commit '* | *'git push'* | *'rm -r'*) return 0 ;;
      *[\$\`\\\'\{]* | *[Gg][Ii][Tt]* | *[Gg][Hh]* | *[Rr][Mm]* | *-[Cc][Oo][Mm]* | *del* | *rimraf* | *--purge* | *approve* | *trust*) ;;
      *) return 1 ;;
    esac
  fi
  ! LC_ALL=C awk "$prefilter" <"$file.part"
}
if [ "$mode" = gate ] && might_matter; then printf '%s\n' "$payload" | ask_gates || code=1; fi

# On a full or read-only disk the event is lost, and evidence makes up for it.
if [ -z "$written" ]; then
  rm -f "$file.part"
  cat >/dev/null
  exit "$code"
fi

# What ad has yet to tell the agent, as after a rewind. Claude Code and Codex add this hook's output to the prompt.
note=$state/notes$AD_WORKTREE.note
if [ -f "$note" ] && grep -q '"hook_event_name": *"UserPromptSubmit"' "$file.part"; then cat "$note" && rm -f "$note"; fi

# A live watcher keeps its file's time ahead of the clock; the id alone could be another program's by now.
# One that has not named its version is of 0.1.0, and is to give way.
# shellcheck disable=SC3013 # every sh in use has -nt
watching() {
  read -r pid <"$state/watcher.pid" && kill -0 "$pid" && ! [ "$1" -nt "$state/watcher.pid" ] &&
    read -r named _ <"$state/watcher.version" && [ "$named" = "$pid" ]
}
# A mark beside the event says as much as a rename, which would be a third of this script's time.
posted=$file.part
if ! watching "$posted" || ! true >"$file.whole"; then
  posted=$file.event
  mv -f "$file.part" "$posted"
fi

# BSD find rounds an age up to whole minutes.
starting() {
  read -r pid <"$state/watcher.starting" && kill -0 "$pid" && [ -n "$(find "$state/watcher.starting" -mmin -2)" ]
}
# Where no watcher can start, as once ad is uninstalled, nobody else would ever empty the inbox.
# shellcheck disable=SC2012 # the names are our own
trim_inbox() { cd "$state/inbox" && ls -t | sed 1,1000d | xargs rm -f; }
if ! watching "$posted" && ! starting; then
  (
    exec </dev/null >/dev/null 3>&- 4>&-
    "$ad" watch --detach || trim_inbox
  ) &
  echo $! >"$state/watcher.starting"
fi
if [ -n "$request" ]; then read -r _ <&4 && cat "$waits.answer"; fi
exit "$code"
