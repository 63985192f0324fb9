# shellcheck shell=bash
# The Go toolchain.

source scripts/lib/download.sh

readonly oldest_go=1.26 # as in go.mod
readonly pinned_go=1.26.8
# Of the zips of the module golang.org/toolchain, whose files are those that sum.golang.org vouches for.
declare -rA pinned_go_sha256=(
  [amd64]=30c2b1bf7dcc88d3eb0a1364e47ddd9128edb3110a30e8a0ef61cd5856b31de7
  [arm64]=02b36b6787b3ac767668f630e2998df45a3b1f9ffee08d1bf3ef6487cd658d99
)
readonly go_dir=.deps/go-$pinned_go

# go_setting NAME asks the go on the path, if there is one, and keeps it from fetching another to answer.
go_setting() { env --chdir=/ GOTOOLCHAIN=local go env "$1" 2>/dev/null; }

go_is_new_enough() { [[ $(go_setting GOVERSION) =~ go1\.([0-9]+) ]] && ((BASH_REMATCH[1] >= ${oldest_go#1.})); }

# download_toolchain VERSION SHA256 FILE tries the proxies in GOPROXY in turn.
download_toolchain() {
  local proxies proxy
  IFS=',| ' read -ra proxies <<<"${GOPROXY:-$(go_setting GOPROXY)}"
  ((${#proxies[@]})) || proxies=(https://proxy.golang.org direct)
  for proxy in "${proxies[@]}"; do
    case $proxy in
      '') continue ;;
      off) break ;;
      direct) proxy=https://go.dev/dl/mod ;; # where golang.org sends the go command
      *://*) ;;
      *) proxy=https://$proxy ;;
    esac
    download "${proxy%/}/golang.org/toolchain/@v/$1.zip" "$2" "$3" && return
  done
  die "cannot download Go $pinned_go: check the network and GOPROXY, or put Go $oldest_go or later first on the PATH"
}

# install_go fills go_dir.
install_go() {
  local arch version work=$go_dir.part file
  case $(uname -m) in
    x86_64) arch=amd64 ;;
    aarch64) arch=arm64 ;;
    *) die "masktrack runs on x86-64 and aarch64, and this machine is $(uname -m)" ;;
  esac
  version=v0.0.1-go$pinned_go.linux-$arch
  install_packages ca-certificates curl unzip
  say "Downloading Go $pinned_go, since there is no Go $oldest_go or later on the PATH"
  download_toolchain "$version" "${pinned_go_sha256[$arch]}" "$work/$version.zip"
  unzip -q -o "$work/$version.zip" -d "$work"
  # A module cannot hold another, so Go's own go.mod files travel under another name.
  find "$work" -name _go.mod | while read -r file; do cp "$file" "${file%_go.mod}go.mod"; done
  mv --no-target-directory "$work/golang.org/toolchain@$version" "$go_dir"
  rm -r "$work"
}

# use_go makes sure that the go command can build this module.
use_go() {
  if ! go_is_new_enough; then
    [[ -d $go_dir ]] || install_go >&2
    export PATH=$PWD/$go_dir/bin:$PATH
    unset GOROOT # which would be the old Go's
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
