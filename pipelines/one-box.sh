#!/usr/bin/env bash
# Usage: pipelines/one-box.sh VIDEO SEEDS RESULTS [PROPERTY=VALUE]...
# Follows objects through a video, and writes one result line for each frame. Properties are masktrack's.
#
#   GST_PLUGIN_PATH=build pipelines/one-box.sh in.mp4 dog:300,380,420,470 masks.jsonl input-size=512

set -euo pipefail
video=${1:?which video?} seeds=${2:?which objects?} results=${3:?where do the results go?}
shift 3

exec gst-launch-1.0 \
  filesrc location="$video" ! decodebin \
  ! masktrack sink_0::seeds="$seeds" "$@" \
  ! maskenc ! filesink location="$results"
