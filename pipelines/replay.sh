#!/usr/bin/env bash
# Usage: pipelines/replay.sh VIDEO MASKS.jsonl OUT.mp4 [PROPERTY=VALUE]...
# Draws result lines that were saved earlier on their video, with no model. Properties are maskoverlay's.
#
#   GST_PLUGIN_PATH=build pipelines/replay.sh in.mp4 masks.jsonl drawn.mp4 opacity=0.7

set -euo pipefail
video=${1:?which video?} masks=${2:?which result lines?} out=${3:?where to?}
shift 3

exec gst-launch-1.0 \
  filesrc location="$video" ! decodebin ! maskcombine name=c \
  filesrc location="$masks" ! c.lines \
  c.src ! maskoverlay "$@" ! videoconvert ! x264enc ! mp4mux ! filesink location="$out"
