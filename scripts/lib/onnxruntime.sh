# shellcheck shell=bash
# Microsoft's or Intel's build of ONNX Runtime, taken out of its wheel.

readonly runtime_dir=.deps/onnxruntime

# runtime_flavour prints the newest build that this machine's NVIDIA driver can run: cuda13, cuda12 or cpu.
runtime_flavour() {
  local driver
  driver=$(nvidia-smi --query-gpu=driver_version --format=csv,noheader 2>/dev/null) || driver=0
  driver=${driver%%[!0-9]*}
  if ((driver >= 580)); then
    echo cuda13
  elif ((driver >= 525)) && [[ $(uname -m) == x86_64 ]]; then
    echo cuda12
  else
    ((driver == 0)) || say "NVIDIA's driver $driver is too old: update it to 580 or later to use the GPU"
    echo cpu
  fi
}

# install_runtime FLAVOUR [FOLDER] fills the folder, by default runtime_dir, unless it already holds that build.
install_runtime() (
  local pin=scripts/requirements/onnxruntime-$1.txt dir=${2:-$runtime_dir}
  local work=$dir.part files=('onnxruntime/capi/libonnxruntime*' onnxruntime/LICENSE onnxruntime/ThirdPartyNotices.txt)
  [[ -f $pin ]] || die "there is no runtime called $1: choose from cpu, cuda12, cuda13, openvino"
  if [[ $1 == openvino ]]; then
    [[ $(uname -m) == x86_64 ]] || die "Intel's build of ONNX Runtime is for x86-64 only"
    # The wheel has each library under three names. These are the ones that are loaded.
    files+=('*/libopenvino*.so.[0-9][0-9][0-9][0-9]' '*/libopenvino_*_plugin.so' '*/libtbb.so.*' '*/libtbbmalloc.so')
  fi
  [[ -f $dir/libonnxruntime.so.1 ]] && cmp --silent "$pin" "$dir/requirements.txt" && return

  python3 -m pip --version &>/dev/null || install_packages python3-pip
  install_packages unzip
  say "Downloading ONNX Runtime ($1)"
  rm -rf "$work"
  trap 'rm -rf "$work"' EXIT
  python3 -m pip download --quiet --dest "$work" --no-deps --require-hashes --requirement "$pin" --only-binary :all: \
    --python-version 3.12 --platform "manylinux_2_28_$(uname -m)" --platform "manylinux_2_34_$(uname -m)"
  unzip -q -j "$work"/*.whl -d "$work/lib" "${files[@]}"
  mv "$work"/lib/libonnxruntime.so.1.* "$work/lib/libonnxruntime.so.1"
  cp "$pin" "$work/lib/requirements.txt"
  rm -rf "$dir"
  mv "$work/lib" "$dir"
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
