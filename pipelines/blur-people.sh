#!/usr/bin/env bash
# Usage: pipelines/blur-people.sh VIDEO OUTPUT.mp4 [PROPERTY=VALUE]...
# Writes a copy of a recording, without its sound, in which every person who is found is blurred from the frame on which
# they walk in. Watch it before you publish it: docs/finding.md says who can be missed. Properties are masktrack's.
#
#   GST_PLUGIN_PATH=build pipelines/blur-people.sh street.mp4 blurred.mp4

set -euo pipefail
video=${1:?which video?} output=${2:?where does the copy go?}
shift 2
if [[ $video -ef $output || -d $output ]]; then
  echo "$output is a folder, or the recording itself: name a file for the copy" >&2
  exit 2
fi
if [[ -f $video && ! -s $video ]]; then # gst-launch-1.0 might say so and then hang
  echo "$video is empty" >&2
  exit 2
fi

# With strict, a look that fails or a person who gets no slot ends the run, and then no copy is left.
part=$(mktemp -- "$output.XXXXXX")
trap 'rm -f -- "$part"' EXIT
trap 'exit 130' INT
# A phone's video is turned upright for the detector, and people are kept for long after it last saw them.
# The files go by their descriptors, since gst-launch-1.0 takes quotes and backslashes in a name for its own.
gst-launch-1.0 \
  filesrc location=/dev/fd/3 ! decodebin ! videoconvert ! videoflip video-direction=auto \
  ! masktrack mode=every-frame strict=true sink_0::follow=person follow-interval=500 follow-hold=10000 look-back=3000 "$@" \
  ! maskoverlay style=blur ! videoconvert ! x264enc ! mp4mux ! filesink location=/dev/fd/4 3<"$video" 4>"$part"
# gst-launch-1.0 takes Ctrl-C for a success, and a job that was started with & cannot trap it. An MP4's header comes last.
if ! LC_ALL=C grep -qaP 'moov\x00{3}.mvhd' -- "$part"; then
  echo "the copy was not finished, so there is none" >&2
  exit 1
fi
chmod -- =rw "$part"
mv -- "$part" "$output"
