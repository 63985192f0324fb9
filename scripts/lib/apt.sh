# shellcheck shell=bash
# Debian and Ubuntu packages.

# shellcheck disable=SC2034 # For the scripts that build.
readonly build_packages=(
  build-essential ca-certificates meson ninja-build pkg-config libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev
  libgstrtspserver-1.0-dev
)

# as_root COMMAND... runs it as root.
as_root() {
  if ((EUID == 0)); then
    "$@"
  elif have sudo; then
    sudo "$@"
  else
    die "there is no sudo here: as root, run $*"
  fi
}

# apt_get ARGUMENT... runs apt-get as root.
apt_get() { as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 -o Acquire::Retries=5 "$@"; }

# install_packages PACKAGE... installs those that are missing. Without apt, that is left to the user.
install_packages() {
  have apt-get || return 0
  local package missing=()
  for package; do
    [[ $(dpkg-query --show --showformat='${db:Status-Abbrev}' "$package" 2>/dev/null) == *ii* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "Installing ${missing[*]}"
  apt_get update || say "Some package lists were not updated; trying with those at hand"
  apt_get install --no-install-recommends "${missing[@]}"
}

# extract_file PACKAGE FILE takes the file with FILE's name out of PACKAGE, without installing it, and writes FILE.
extract_file() {
  local package=$1 file=$2 work=$2.download # which outlasts a broken download, for apt to go on with
  [[ -f $file ]] && return
  have apt-get || die "put ${file##*/}, from Debian's package $package, at $PWD/$file"
  say "Taking ${file##*/} from $package"
  mkdir -p "$work"
  local download=(env --chdir="$work" apt-get -qq -o Acquire::Retries=5 download "$package")
  # A new machine has no package lists, and an old one's may name versions that are gone.
  "${download[@]}" 2>/dev/null || { apt_get update && "${download[@]}"; } || die "cannot download $package"
  dpkg-deb --fsys-tarfile "$(printf '%s\n' "$work"/*.deb | sort --version-sort | tail -1)" |
    tar --extract --to-stdout --wildcards "*/${file##*/}" >"$work/file"
  mv "$work/file" "$file"
  rm -r "$work"
}
