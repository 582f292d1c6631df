#!/bin/sh
# Installs the pinned agents, then runs the tests that drive them in a network namespace with only loopback.
# Arguments go to vitest.
set -eu
cd "$(dirname "$0")/../.."

skip() {
  echo "The real-agent tests cannot run here: $1" >&2
  [ -z "${CI:-}" ] || exit 1
  exit 0
}

[ "$(uname -sm)" = 'Linux x86_64' ] || skip 'the pinned builds are for Linux on x86-64.'
isolate='unshare --net'
[ "$(id -u)" = 0 ] || isolate='unshare --net --map-root-user'
PATH=$PATH:/usr/sbin:/sbin
$isolate ip link set lo up 2>/dev/null ||
  skip 'they need Linux, iproute2 and permission to make a network namespace.'

programs=test/real-agents/programs
# shellcheck disable=SC3013 # every sh in use has -nt
if [ ! -f $programs/node_modules/.package-lock.json ] || [ $programs/package-lock.json -nt $programs/node_modules/.package-lock.json ]; then
  npm ci --prefix $programs --ignore-scripts --no-audit --no-fund
fi

# shellcheck disable=SC2016
exec $isolate sh -c 'ip link set lo up && exec node_modules/.bin/vitest run --project agents "$@"' sh "$@"
