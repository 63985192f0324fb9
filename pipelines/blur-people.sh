#!/usr/bin/env bash
# Usage: pipelines/blur-people.sh VIDEO OUTPUT.mp4 [PROPERTY=VALUE]...
# Writes a copy of a recording, without its sound and tags, in which people are blurred. Properties are masktrack's.
# Watch it before you publish it: docs/privacy.md says what no software can hide. `masktrack redact` does the whole job.
#
#   GST_PLUGIN_PATH=build pipelines/blur-people.sh street.mp4 blurred.mp4

set -euo pipefail
video=${1:?which video?} output=${2:?where does the copy go?}
shift 2
if [[ $video -ef $output || -d $output ]]; then
  echo "$output is a folder, or the recording itself: name a file for the copy" >&2
  exit 2
fi

# With strict, a look that fails ends the run, as damage or Ctrl-C does. No copy is left then.
part=$(mktemp -- "$output.XXXXXX")
trap 'rm -f -- "$part"' EXIT
trap 'exit 130' INT
# The files go by their descriptors, since gst-launch-1.0 takes quotes and backslashes in a name for its own.
gst-launch-1.0 \
  masksrc location=/dev/fd/3 \
  ! masktrack mode=every-frame strict=true sink_0::follow=person "$@" \
  ! maskoverlay style=blur ! masksink location=/dev/fd/4 3<"$video" 4>"$part"
chmod -- =rw "$part"
mv -- "$part" "$output"
