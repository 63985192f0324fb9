#!/usr/bin/env bash
# Usage: pipelines/rtsp-client.sh HOST PORT [PROPERTY=VALUE]...
# Shows what rtsp-server.py serves, and draws the masks here, with no model. Clicks in the window go back to the server:
# click on an object or drag a box round it to track it, and right-click to drop it. Properties are maskoverlay's.
#
#   GST_PLUGIN_PATH=build pipelines/rtsp-client.sh 127.0.0.1 8554

set -euo pipefail
host=${1:?which server?} port=${2:?which port?}
shift 2

# The reference timestamps are the server's clock, by which each line finds its very frame.
# The capsfilters are spelled out, or one stream would now and then stay unlinked: see docs/rtp.md.
exec gst-launch-1.0 \
  rtspsrc name=server location="rtsp://$host:$port/masks" latency=200 add-reference-timestamp-meta=true \
  server. ! capsfilter 'caps=application/x-rtp,media=video' ! decodebin ! maskcombine name=c \
  server. ! capsfilter 'caps=application/x-rtp,media=application' ! rtpmaskdepay ! c.lines \
  c.src ! maskoverlay "$@" ! videoconvert ! videoscale ! autovideosink \
  c.commands ! rtpmaskpay ! udpsink host="$host" port="$port" sync=false async=false
