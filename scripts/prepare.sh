#!/bin/sh
# npm runs this after it has installed the checkout's dependencies, and before it packs or links
# the checkout, or the clone that it made of a git URL.
set -eu
cd "$(dirname "$0")/.."
exec >&2

# npm runs it even when it was told to leave node_modules alone.
case ${npm_command:-}:${npm_config_dry_run:-}${npm_config_package_lock_only:-} in
  ci:true* | install:true*) exit 0 ;;
esac

sh scripts/ready.sh --no-tmux

# For `npm install -g <git URL>`, npm starts a second npm in its clone. That one inherits -g, and
# replaces the package's folder with a link to the clone. The first npm then unpacks through the link,
# deletes the clone and reports success. So put the folder back in between. Nothing else writes there
# meanwhile, since the dependencies come inside the package.
installed=${npm_config_global_prefix:-}/lib/node_modules/${npm_package_name:-}
is_clone() { case $PWD in */_cacache/tmp/git-clone*) ;; *) return 1 ;; esac; }
is_first_npm() { [ -z "${_PACOTE_NO_PREPARE_:-}" ]; }

# shellcheck disable=SC3013 # every sh in use has -ef
if is_clone && is_first_npm && [ -L "$installed" ] && [ "$installed" -ef . ]; then
  rm "$installed"
  mkdir "$installed"
fi
