# shellcheck shell=bash
# Microsoft's or Intel's build of ONNX Runtime, taken out of its wheel.

source scripts/lib/cards.sh
source scripts/lib/download.sh

readonly runtime_dir=.deps/onnxruntime

# download_wheel PIN FOLDER puts the wheel for this processor in FOLDER. pip cannot go on with a broken download, so it
# is used only where it has been told of a mirror, a proxy or a certificate.
download_wheel() {
  local pin=$1 dir=$2 links link
  if grep -qE '(index|index-url|find-links|proxy|cert)=' <<<"$(python3 -m pip config list 2>/dev/null)" ||
    [[ -n ${PIP_INDEX_URL-} ]]; then
    python3 -m pip --version &>/dev/null || install_packages python3-pip
    python3 -m pip download --quiet --dest "$dir" --no-deps --require-hashes --requirement "$pin" --only-binary :all: \
      --python-version 3.12 --platform "manylinux_2_28_$(uname -m)" --platform "manylinux_2_34_$(uname -m)"
    return
  fi
  install_packages ca-certificates curl
  links=$(curl_url "https://pypi.org/simple/$(sed -n 's/==.*//p' "$pin")/") || die "cannot reach PyPI"
  link=$(grep -oE "https://[^\"]+_$(uname -m)\.whl#sha256=($(grep -oE '[0-9a-f]{64}' "$pin" | paste -sd'|'))" <<<"$links") ||
    die "PyPI has no wheel for $(uname -m) that $pin names"
  download "${link%#*}" "${link##*=}" "$dir/onnxruntime.whl" || die "cannot download ONNX Runtime: run this again to go on"
}

# install_runtime FLAVOUR [FOLDER] fills the folder, by default runtime_dir, unless it already holds that build.
install_runtime() (
  local pin=scripts/requirements/onnxruntime-$1.txt dir=${2:-$runtime_dir}
  local work files=('onnxruntime/capi/libonnxruntime*' onnxruntime/LICENSE onnxruntime/ThirdPartyNotices.txt)
  [[ -f $pin ]] || die "there is no runtime called $1: choose from cpu, cuda12, cuda13, openvino"
  if [[ $1 == openvino ]]; then
    [[ $(uname -m) == x86_64 ]] || die "Intel's build of ONNX Runtime is for x86-64 only"
    # The wheel has each library under three names. These are the ones that are loaded.
    files+=('*/libopenvino*.so.[0-9][0-9][0-9][0-9]' '*/libopenvino_*_plugin.so' '*/libtbb.so.*' '*/libtbbmalloc.so')
  fi
  [[ -f $dir/libonnxruntime.so.1 ]] && cmp --silent "$pin" "$dir/requirements.txt" && return

  work=$dir.$(sha256sum <"$pin" | head -c8).part # so that only a download of the same wheel is gone on with
  install_packages unzip
  say "Downloading ONNX Runtime ($1)"
  download_wheel "$pin" "$work"
  unzip -q -o -j "$work"/*.whl -d "$work/lib" "${files[@]}"
  mv "$work"/lib/libonnxruntime.so.1.* "$work/lib/libonnxruntime.so.1"
  cp "$pin" "$work/lib/requirements.txt"
  rm -rf "$dir"
  mv "$work/lib" "$dir"
  rm -r "$work"
)

# report_missing_cuda names the NVIDIA libraries that a GPU build needs and the loader cannot find.
report_missing_cuda() {
  local provider=$runtime_dir/libonnxruntime_providers_cuda.so missing
  [[ -f $provider ]] || return 0
  missing=$(
    python3 -c 'import ctypes; ctypes.CDLL("libcudnn.so.9")' 2>/dev/null || echo libcudnn.so.9
    ldd "$provider" 2>/dev/null | awk '/not found/ { print $1 }'
  )
  [[ -z $missing ]] ||
    say "The GPU cannot be used without $(sort -u <<<"$missing" | xargs): see 'NVIDIA GPUs' in docs/install.md"
}
