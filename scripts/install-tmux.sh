#!/bin/sh
# Installs tmux where that needs no password, and otherwise prints the command that would.
has() { command -v "$1" >/dev/null 2>&1; }
has tmux && exit 0

if has brew; then install='brew install tmux'
elif has apt-get; then install='apt-get update && apt-get install -y tmux'
elif has dnf; then install='dnf install -y tmux'
elif has pacman; then install='pacman -S --noconfirm tmux'
elif has apk; then install='apk add tmux'
elif has zypper; then install='zypper install -y tmux'
else
  echo 'ad needs tmux 3.3 or newer: https://github.com/tmux/tmux/wiki/Installing'
  exit 1
fi

if has brew || [ "$(id -u)" = 0 ]; then
  sh -c "$install" </dev/null && exit 0
else
  sudo -n sh -c "$install" </dev/null 2>/dev/null && exit 0
  install="sudo sh -c '$install'"
fi
printf 'ad needs tmux. Install it with:\n  %s\n' "$install"
exit 1
