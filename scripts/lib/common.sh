# shellcheck shell=bash
# The start of every script: stop at errors, and work from the top of the checkout as the user who owns it.

set -euo pipefail

script=$(realpath "$0")
cd "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../.."

# Under sudo, go back to being the user, so that root owns nothing in their checkout or caches.
if ((EUID == 0)) && [[ ${SUDO_USER:-root} != root && $(stat --format=%U .) == "$SUDO_USER" ]]; then
  exec sudo --login --user="$SUDO_USER" -- "$script" "$@"
fi

# say MESSAGE announces a step.
say() { printf '==> %s\n' "$*" >&2; }

# die MESSAGE ends the script.
die() {
  printf '%s: %s\n' "${script##*/}" "$*" >&2
  exit 1
}

# have COMMAND succeeds if COMMAND is on the path.
have() { command -v "$1" >/dev/null; }

# usage prints the comment at the top of the script, and ends it.
usage() {
  sed -n '2,/^$/s/^# \?//p' "$script" >&2
  exit 2
}
