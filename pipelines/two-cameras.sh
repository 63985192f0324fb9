#!/usr/bin/env bash
# Usage: pipelines/two-cameras.sh DOOR_VIDEO YARD_VIDEO COMMANDS FOLDER [PROPERTY=VALUE]...
# Tracks two videos with one model, as the cameras "door" and "yard", following a file of commands. It leaves
# door.mp4 with the objects drawn on, yard.jsonl with result lines, and events.jsonl. Properties are masktrack's.
#
#   GST_PLUGIN_PATH=build pipelines/two-cameras.sh a.mp4 b.mp4 pipelines/two-cameras.jsonl out input-size=512

set -euo pipefail
door=${1:?which video?} yard=${2:?which second video?} commands=${3:?which commands?} folder=${4:?which folder?}
shift 4
mkdir -p "$folder"

# With -e, Ctrl-C leaves a playable file.
exec gst-launch-1.0 -e \
  masktrack name=m sink_0::camera=door sink_1::camera=yard "$@" \
  filesrc location="$commands" ! m.control \
  filesrc location="$door" ! decodebin ! m.sink_0 \
  filesrc location="$yard" ! decodebin ! m.sink_1 \
  m.src_0 ! maskoverlay ! videoconvert ! x264enc tune=zerolatency ! mp4mux ! filesink location="$folder/door.mp4" \
  m.src_1 ! maskenc ! filesink location="$folder/yard.jsonl" \
  m.events ! filesink location="$folder/events.jsonl"
