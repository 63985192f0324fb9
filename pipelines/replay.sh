#!/usr/bin/env bash
# Usage: pipelines/replay.sh VIDEO MASKS.jsonl OUT.mp4 [PROPERTY=VALUE]...
# Draws result lines that were saved earlier on their video, with no model. Properties are maskoverlay's.
#
#   GST_PLUGIN_PATH=build pipelines/replay.sh in.mp4 masks.jsonl drawn.mp4 opacity=0.7

set -euo pipefail
video=${1:?which video?} masks=${2:?which result lines?} out=${3:?where to?}
shift 3
if [[ $out -ef $video || $out -ef $masks ]]; then
  echo "$out is one of the inputs: name another file" >&2
  exit 2
fi
if [[ -f $video && ! -s $video ]]; then # said before any output is emptied
  echo "$video is empty" >&2
  exit 2
fi

# Files go by their descriptors, since gst-launch-1.0 takes quotes and backslashes in a name for its own.
exec gst-launch-1.0 \
  masksrc location=/dev/fd/3 ! maskcombine name=c \
  filesrc location=/dev/fd/4 ! c.lines \
  c.src ! maskoverlay "$@" ! masksink location=/dev/fd/5 \
  3<"$video" 4<"$masks" 5>"$out"
