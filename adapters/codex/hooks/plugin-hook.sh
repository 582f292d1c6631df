#!/bin/sh
# The installed plugin's way into hook.sh: plugin-hook.sh <mode>, as a child of Codex.
# Variables are inherited by whatever Codex starts, so only its command line says how this one runs.
codex=$PPID
started=$(ps -ww -o args= -p "$codex" 2>/dev/null)

# What follows `--` is a prompt.
# shellcheck disable=SC2016
case ${started%% -- *} in
  *'"$AD_HOOK_SCRIPT" codex'*)
    # ad gave this launch hooks of its own.
    exec cat >/dev/null
    ;;
  *' app-server' | *' app-server '* | '')
    # A server runs many conversations, with the variables of the pane that happened to start it.
    unset TMUX TMUX_PANE AD_LAUNCH AD_TASK AD_WORKTREE AD_PORT AD_SOCKET
    codex=0
    ;;
esac

set -- codex "$codex" "$1"
# shellcheck source=/dev/null
. "${0%/*}/hook.sh"
