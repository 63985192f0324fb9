#!/usr/bin/env bash
# Usage: unshare --mount --net sandbox.sh WORK CHECKOUT INSTALL COMMAND
# Tries an installation on a copy of this system that ends with the process.
#
# Root runs INSTALL in WORK. Then CHECKOUT is hidden, and a new user runs COMMAND with only HOME and PATH set,
# WORK/cache as their cache, and a copy of WORK/files, which is then copied back.

set -euo pipefail
readonly work=$1 checkout=$2 install=$3 command=$4

if [[ $(readlink /proc/self/ns/mnt) == "$(readlink "/proc/$PPID/ns/mnt")" ]]; then
  echo "sandbox.sh: this would change the real system: run it under unshare --mount" >&2
  exit 1
fi

cd "$work"
mkdir layers
mount --types tmpfs layers layers
for dir in usr etc var; do
  mkdir "layers/$dir" "layers/$dir.work"
  mount --types overlay --options "lowerdir=/$dir,upperdir=layers/$dir,workdir=layers/$dir.work" overlay "/$dir"
done

mount --types tmpfs run /run # so that a package's scripts do not find the real systemd

readonly user=masktrack-trial home=/var/lib/masktrack-trial
useradd --no-log-init --create-home --home-dir "$home" "$user"
mkdir "$home/.cache"
cp --recursive cache/. "$home/.cache"
cp --recursive files "$home/files"
chown --recursive "$user:" "$home"

eval "$install"
mount --types tmpfs gone "$checkout"
setpriv --reuid="$user" --regid="$user" --clear-groups \
  env --ignore-environment --chdir="$home/files" HOME="$home" PATH="$home/.local/bin:/usr/bin:/bin" bash -euc "$command"
cp --recursive "$home/files/." files
