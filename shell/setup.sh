#!/bin/sh
# Runs a task's set-up commands, one per argument. The pane closes when they succeed and stays when one fails.
for step; do
  printf '$ %s\n' "$step"
  /bin/sh -c "$step" && continue
  printf '\nThe set-up failed with code %s. This shell is in the worktree.\n' "$?"
  "${SHELL:-/bin/sh}"
  exit
done
