#!/bin/sh
# The command of one of `worktrees.panes`: extra-pane.sh <file with its environment>.
# shellcheck disable=SC1090
. "$1"
rm -f "$1"
cd "$AD_WORKTREE" || exit
ad_command=$AD_PANE_COMMAND
unset AD_PANE_COMMAND

# Ctrl-C is for the command. A shell follows it, so that its last words can be read.
trap : INT
printf '$ %s\n' "$ad_command"
/bin/sh -c "$ad_command"
exec "${SHELL:-/bin/sh}"
