#!/usr/bin/env bash
# Usage: pipelines/over-tcp.sh CAMERA COMMAND_PORT EVENT_PORT RESULT_PORT [PROPERTY=VALUE]...
# Tracks a camera for other programs on this machine. Any number may read events and result lines, and come and go.
# tcpserversrc takes one connection in its life, so whoever sends commands keeps it open. Properties are masktrack's.
#
#   GST_PLUGIN_PATH=build pipelines/over-tcp.sh rtsp://door.example/live 7000 7001 7002 &
#   nc 127.0.0.1 7001 &
#   nc 127.0.0.1 7000
#   {"op":"seed","name":"courier","box":[410,120,560,480]}

set -euo pipefail
url=${1:?which camera?} commands=${2:?which port takes commands?}
events=${3:?which port gives events?} results=${4:?which port gives results?}
shift 4

# A reader that falls 1000 lines behind is cut off, so that it cannot fill the memory.
serve=(tcpserversink host=127.0.0.1 sync=false async=false buffers-max=1000)

exec gst-launch-1.0 \
  masktrack name=m "$@" \
  masksrc location="$url" ! m.sink_0 \
  tcpserversrc name=commands host=127.0.0.1 port="$commands" ! m.control \
  m.events ! "${serve[@]}" name=events port="$events" \
  m.src_0 ! maskenc ! "${serve[@]}" name=results port="$results"
