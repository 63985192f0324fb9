#!/usr/bin/env bash
# Usage: pipelines/wall.sh CAMERA... [PROPERTY=VALUE]...
# Shows cameras side by side in one window, with their objects drawn on. Click in any tile to track what is there.
# A camera that fails leaves its tile blank, and has its objects again when it is back. Properties are masktrack's.
#
#   GST_PLUGIN_PATH=build pipelines/wall.sh rtsp://door.example/live rtsp://yard.example/live

set -euo pipefail
urls=()
while [[ ${1-} =~ ^([a-z0-9]+://|/dev/) ]]; do
  urls+=("$1")
  shift
done
: "${urls[0]:?which cameras?}"

columns=1
while ((columns * columns < ${#urls[@]})); do ((++columns)); done
rows=$(((${#urls[@]} + columns - 1) / columns)) width=$((1280 / columns)) height=$((720 / columns))

tiles=() cameras=()
for i in "${!urls[@]}"; do
  column=$((i % columns)) row=$((i / columns))
  # Without max-last-buffer-repeat, a dead camera's last picture and masks would stay up as if they were live.
  tiles+=(
    "sink_$i::xpos=$((column * width))" "sink_$i::ypos=$((row * height))"
    "sink_$i::width=$width" "sink_$i::height=$height" "sink_$i::sizing-policy=keep-aspect-ratio"
    "sink_$i::max-last-buffer-repeat=1000000000"
  )
  # Scaling comes before drawing, so that names stay legible in small tiles.
  cameras+=(
    masksrc "location=${urls[i]}" ! "m.sink_$i"
    "m.src_$i" ! videoscale ! "video/x-raw,height=$height,pixel-aspect-ratio=1/1" ! maskoverlay ! queue ! "wall.sink_$i"
  )
done

exec gst-launch-1.0 \
  masktrack name=m "$@" \
  compositor name=wall background=black force-live=true "${tiles[@]}" \
  ! "video/x-raw,format=I420,width=$((columns * width)),height=$((rows * height)),framerate=25/1" \
  ! videoconvert ! autovideosink \
  "${cameras[@]}"
