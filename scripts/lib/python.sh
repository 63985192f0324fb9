# shellcheck shell=bash
# Python's tools. It needs apt.sh.

# install_venv NAME [PIP-OPTION]... puts what scripts/requirements/NAME.txt pins in .deps/NAME, unless it is there.
install_venv() {
  local pin=scripts/requirements/$1.txt folder=.deps/$1
  cmp --silent "$pin" "$folder/requirements.txt" && return
  python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
  say "Installing $pin"
  python3 -m venv --clear "$folder"
  "$folder/bin/python" -m pip install --quiet --requirement "$pin" "${@:2}"
  cp "$pin" "$folder/requirements.txt"
}
