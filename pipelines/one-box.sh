#!/usr/bin/env bash
# Usage: pipelines/one-box.sh VIDEO SEEDS RESULTS [PROPERTY=VALUE]...
# Follows objects through a video, and writes one result line for each frame. Properties are masktrack's.
#
#   GST_PLUGIN_PATH=build pipelines/one-box.sh in.mp4 dog:300,380,420,470 masks.jsonl input-size=512

set -euo pipefail
video=${1:?which video?} seeds=${2:?which objects?} results=${3:?where do the results go?}
shift 3
if [[ $results -ef $video ]]; then
  echo "$results is the video itself: name another file for the results" >&2
  exit 2
fi
if [[ -f $video && ! -s $video ]]; then # said before any output is emptied
  echo "$video is empty" >&2
  exit 2
fi

# Files go by their descriptors, since gst-launch-1.0 takes quotes and backslashes in a name for its own.
exec gst-launch-1.0 \
  masksrc location=/dev/fd/3 \
  ! masktrack sink_0::seeds="$seeds" "$@" \
  ! maskenc ! filesink location=/dev/fd/4 3<"$video" 4>"$results"
