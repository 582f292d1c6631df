#!/bin/sh
# Runs on a host, and prints what it has: one marked line for each fact. $ad_path goes in front of the PATH.
# shellcheck disable=SC2154,SC2016
say() { printf '\n@ad@%s %s\n' "$1" "$2"; }

# A command over ssh gets a bare PATH. nvm and its like add to it only in a shell that the user would type into.
login=$("${SHELL:-sh}" -l -i -c 'exec printenv PATH' </dev/null 2>/dev/null | tail -n 1)
case $login in *:*) PATH=$login:$PATH ;; esac
ad_path=$(printf '%s' "$ad_path" | sed "s|^~/|$HOME/|; s|:~/|:$HOME/|g")
PATH=${ad_path:+$ad_path:}$PATH

is_new_enough() { "$1" -e 'process.exit(process.getBuiltinModule ? 0 : 1)' </dev/null >/dev/null 2>&1; }
node=$(command -v node)
for other in "$node" "${NVM_DIR:-$HOME/.nvm}"/versions/node/*/bin/node "$HOME"/.local/share/nvm/*/bin/node; do
  if is_new_enough "$other"; then
    [ "$other" = "$node" ] || PATH=${other%/*}:$PATH
    node=$other
    break
  fi
done

say node "$("$node" --version </dev/null 2>/dev/null)"
say git "$(git version </dev/null 2>/dev/null)"
say tmux "$(tmux -V </dev/null 2>/dev/null)"
say tar "$(command -v tar)"
# A version manager's link may last only as long as the shell that made it.
say node_path "$("$node" -p process.execPath </dev/null 2>/dev/null)"
say path "$PATH"
say locale "$(locale -a 2>/dev/null | grep -iE '^(C|en_US)\.utf-?8$' | head -n 1)"
