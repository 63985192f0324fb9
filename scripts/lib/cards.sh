# shellcheck shell=bash
# Which build of ONNX Runtime runs on which of NVIDIA's cards.

# build_serves BUILD DRIVER CAPABILITY succeeds if the pinned wheel has kernels for a card of that compute capability.
#
# A kernel runs on its own major version, from its own minor one up, but one marked "a" only on that very version. PTX
# is compiled by the driver for any later card. The wheels' CUDA providers hold:
#
#   cuda13 for x86-64    75 80 86 89 90a 120a
#   cuda13 for aarch64   87 89 90a 100f 110a 120f
#   cuda12 for x86-64    60 70 75 80 86 90a, and PTX for 90 in CUDA 12.8's dialect, which driver 570 is the first to read
build_serves() {
  local driver=$2 capability=$3
  case $1-$(uname -m) in
    cuda13-x86_64) [[ $capability == @(7.5|8.?|9.0|12.0) ]] && ((driver >= 580)) ;;
    cuda13-aarch64) [[ $capability == @(8.7|8.9|9.0|10.?|11.0|12.?) ]] && ((driver >= 580)) ;;
    cuda12-x86_64) [[ ($capability == [6-9].? && $driver -ge 525) || ($capability == 1?.? && $driver -ge 570) ]] ;;
    *) false ;;
  esac
}

# advise_on_card BUILD DRIVER CAPABILITY NAME says what keeps a card from working at once with that build.
advise_on_card() {
  local build=$1 driver=$2 capability=$3 card="The $4, of compute capability $3," remedy="No build of ONNX Runtime has kernels for it"
  if ! build_serves "$build" "$driver" "$capability"; then
    if build_serves cuda13 580 "$capability" || build_serves cuda12 580 "$capability"; then
      remedy="Update NVIDIA's driver from $driver to 580"
    fi
    [[ $build == cpu ]] || remedy+=". Leave it out of CUDA_VISIBLE_DEVICES, so that another card is taken"
    say "$card cannot be used. $remedy"
  elif [[ $capability == @(6.?|7.0) ]]; then
    say "$card needs a cuDNN before 9.11"
  elif [[ $build == cuda12 && $capability == ??.? ]]; then
    say "$card has its kernels compiled by the driver, which makes the first start slow"
  fi
}

# runtime_flavour prints the build that serves most of this machine's cards, the newer of equals: cuda13, cuda12 or cpu.
runtime_flavour() {
  local driver cards build capability name served best=cpu most=0
  have nvidia-smi || { echo cpu && return; }
  driver=$(nvidia-smi --query-gpu=driver_version --format=csv,noheader 2>/dev/null) || driver=
  driver=${driver%%[!0-9]*}
  if [[ -n $driver ]] && ((driver < 525)); then # the oldest do not know compute_cap
    say "NVIDIA's driver $driver is too old: update it to 580 to use the GPU"
  elif [[ -z $driver ]] || ! cards=$(nvidia-smi --query-gpu=compute_cap,name --format=csv,noheader 2>/dev/null); then
    say "nvidia-smi lists no working card: run it to see why"
  else
    for build in cuda13 cuda12; do
      served=0
      while IFS=', ' read -r capability name; do
        if build_serves $build "$driver" "$capability"; then ((++served)); fi
      done <<<"$cards"
      ((served <= most)) || best=$build most=$served
    done
    while IFS=', ' read -r capability name; do advise_on_card $best "$driver" "$capability" "$name"; done <<<"$cards"
  fi
  [[ $best != cpu ]] || say "Taking the runtime for the CPU"
  echo $best
}
