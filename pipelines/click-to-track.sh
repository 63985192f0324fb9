#!/usr/bin/env bash
# Usage: pipelines/click-to-track.sh RTSP_URL|VIDEO [PROPERTY=VALUE]...
# Shows a camera or a file in a window. Click on an object or drag a box round it to track it, Shift+click what its
# mask misses, Ctrl+click what it should not cover, and right-click to drop it. Properties are masktrack's.
#
#   GST_PLUGIN_PATH=build pipelines/click-to-track.sh rtsp://door.example/live

set -euo pipefail
video=${1:?which camera or video?}
shift

case $video in
  rtsp*://*) source=(rtspsrc "location=$video" latency=200 ! 'application/x-rtp,media=video') ;;
  *) exec 3<"$video" && source=(filesrc location=/dev/fd/3) ;; # gst-launch-1.0 would misread some names
esac

# In realtime mode a file, too, plays at its own speed.
exec gst-launch-1.0 \
  "${source[@]}" ! decodebin ! videoconvert ! masktrack mode=realtime "$@" \
  ! maskoverlay ! videoconvert ! videoscale ! autovideosink
