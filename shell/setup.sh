#!/bin/sh
# The command of a task's set-up pane: setup.sh <launch file>.
# The file sets the environment and defines ad_steps and ad_panes, which call the functions below.
ad_file=$1
ad_scripts=${0%/*}
ad_session='' ad_opening='' ad_reported=''
# shellcheck disable=SC1090
. "$ad_file"
# It may hold secrets.
rm -f "$ad_file"
cd "$AD_WORKTREE" || exit

report() { printf '%s' "$1" | AD_LAUNCH=$ad_session /bin/sh "$ad_scripts/hook.sh" ad; }
report_event() { report "{\"session\":\"$ad_session\",\"event\":$1}"; }

# A replaced session never speaks for its task again.
withdraw_failure() {
  [ -z "$ad_reported" ] || report_event '{"type":"ended","how":"replaced"}'
  ad_reported=''
}

run_step() {
  printf '$ %s\n' "$1"
  /bin/sh -c "$1"
}

# A new pane gets tmux's environment, so ours goes by file.
open_pane() {
  ad_handover=$(mktemp "$ad_file.XXXXXX") || return
  (
    unset TMUX TMUX_PANE TERM PWD OLDPWD
    export AD_PANE_COMMAND="$1"
    export -p
  ) >"$ad_handover"
  tmux split-window -d -h -t "$TMUX_PANE" -- /bin/sh "$ad_scripts/extra-pane.sh" "$ad_handover" ||
    rm -f "$ad_handover"
}

trap withdraw_failure EXIT
trap exit HUP INT TERM

until ad_steps; do
  ad_code=$?
  ad_reported=1
  report "$ad_opening"
  report_event "{\"type\":\"reported\",\"state\":\"error\",\"reason\":\"the set-up failed with code $ad_code\"}"
  printf '\nThe set-up failed with code %s. Enter tries again; Ctrl-C closes this pane.\n' "$ad_code"
  read -r _ || exit
  withdraw_failure
done
ad_panes
