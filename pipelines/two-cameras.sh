#!/usr/bin/env bash
# Usage: pipelines/two-cameras.sh DOOR_VIDEO YARD_VIDEO COMMANDS FOLDER [PROPERTY=VALUE]...
# Tracks two videos with one model, as the cameras "door" and "yard", following a file of commands. It leaves
# door.mp4 with the objects drawn on, yard.jsonl with result lines, and events.jsonl. Properties are masktrack's.
#
#   GST_PLUGIN_PATH=build pipelines/two-cameras.sh a.mp4 b.mp4 pipelines/two-cameras.jsonl out input-size=512

set -euo pipefail
door=${1:?which video?} yard=${2:?which second video?} commands=${3:?which commands?} folder=${4:?which folder?}
shift 4
for output in "$folder"/{door.mp4,yard.jsonl,events.jsonl}; do
  if [[ $output -ef $door || $output -ef $yard || $output -ef $commands ]]; then
    echo "$output is one of the inputs: name another folder" >&2
    exit 2
  fi
done
for video in "$door" "$yard"; do
  if [[ -f $video && ! -s $video ]]; then # said before any output is emptied
    echo "$video is empty" >&2
    exit 2
  fi
done
mkdir -p -- "$folder"

# With -e, Ctrl-C ends all the outputs on a whole frame.
# Files go by their descriptors, since gst-launch-1.0 takes quotes and backslashes in a name for its own.
exec gst-launch-1.0 -e \
  masktrack name=m sink_0::camera=door sink_1::camera=yard "$@" \
  fdsrc fd=5 ! m.control \
  masksrc location=/dev/fd/3 ! m.sink_0 \
  masksrc location=/dev/fd/4 ! m.sink_1 \
  m.src_0 ! maskoverlay ! masksink location=/dev/fd/6 \
  m.src_1 ! maskenc ! filesink location=/dev/fd/7 \
  m.events ! filesink location=/dev/fd/8 \
  3<"$door" 4<"$yard" 5<"$commands" 6>"$folder/door.mp4" 7>"$folder/yard.jsonl" 8>"$folder/events.jsonl"
