#!/usr/bin/env bash
# Usage: pipelines/blur-people.sh VIDEO OUTPUT.mp4 [PROPERTY=VALUE]...
# Writes a copy of a recording, without its sound, in which every person who is found is blurred from the frame on which
# they walk in. Watch it before you publish it: docs/finding.md says who can be missed. Properties are masktrack's.
#
#   GST_PLUGIN_PATH=build pipelines/blur-people.sh street.mp4 blurred.mp4

set -euo pipefail
video=${1:?which video?} output=${2:?where does the copy go?}
shift 2

# With strict, a look that fails or a person who gets no slot ends the run, and then no copy is left.
part=$(mktemp -- "$output.XXXXXX")
trap 'rm -f -- "$part"' EXIT
gst-launch-1.0 \
  filesrc location="$video" ! decodebin ! videoconvert \
  ! masktrack mode=every-frame strict=true sink_0::follow=person follow-interval=500 look-back=3000 "$@" \
  ! maskoverlay style=blur ! videoconvert ! x264enc ! mp4mux ! filesink location="$part"
chmod -- =rw "$part"
mv -- "$part" "$output"
