#!/usr/bin/env bash
# Usage: pipelines/click-to-track.sh CAMERA|VIDEO [PROPERTY=VALUE]...
# Shows a camera or a file in a window. Click on an object or drag a box round it to track it, Shift+click what its
# mask misses, Ctrl+click what it should not cover, and right-click to drop it. Properties are masktrack's.
#
#   GST_PLUGIN_PATH=build pipelines/click-to-track.sh rtsp://door.example/live

set -euo pipefail
video=${1:?which camera or video?}
shift

if [[ -f $video ]]; then # gst-launch-1.0 would misread some names
  exec 3<"$video"
  video=/dev/fd/3
fi

# In realtime mode a file, too, plays at its own speed.
exec gst-launch-1.0 \
  masksrc "location=$video" ! masktrack mode=realtime "$@" \
  ! maskoverlay ! videoconvert ! videoscale ! autovideosink
