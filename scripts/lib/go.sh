# shellcheck shell=bash
# The Go toolchain.

# use_go makes sure of a go command that can build this module. From 1.21 on, Go fetches the newer toolchain that
# go.mod asks for by itself.
use_go() {
  have go || install_packages golang-go
  if ! [[ $(go env GOVERSION) =~ go1\.([0-9]+) ]] || ((BASH_REMATCH[1] < 26)); then
    die "Go 1.26 or later is needed: install it from https://go.dev/dl/ and put it first on the PATH"
  fi

  # go-gst takes minutes to compile, once for each kind of code. Position-independent executables are made of the same
  # kind as the plugin, so in this mode the tests and the linters use what the build has left in Go's cache.
  GOFLAGS="$(go env GOFLAGS) -buildmode=pie"
  export GOFLAGS
}

# install_go_tool PACKAGE@VERSION FILE builds a command, unless FILE is there.
install_go_tool() {
  [[ -x $2 ]] && return
  say "Building $1"
  GOBIN=$PWD/${2%/*} go install "$1"
}
