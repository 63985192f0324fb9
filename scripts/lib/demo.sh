# shellcheck shell=bash
# The demo's pipeline, which the tests run too.

readonly demo_frames=24 # of each clip, at 10 a second

# track_clips CLIPS FOLDER [PROPERTY=VALUE]... tracks the start of vtest.avi and cockatoo.mp4, which are in CLIPS, and
# writes overlay.mp4, street.jsonl and perch.jsonl into FOLDER. Properties are masktrack's.
track_clips() {
  local clips=$1 folder=$2
  local pipeline=(
    masktrack name=tracker "${@:3}"
    sink_0::camera=street 'sink_0::seeds=left:252,217,285,309 middle:499,155,531,234 right:638,238,686,323'
    sink_1::camera=perch 'sink_1::seeds=cockatoo:412,22,875,705'

    compositor name=wall background=black sink_1::xpos=768 sink_1::width=1024 sink_1::height=576
    ! 'video/x-raw,format=I420' ! progressreport name=tracking update-freq=5 do-query=false format=buffers
    ! masksink "location=$folder/overlay.mp4"
  )
  add_camera 0 street vtest.avi
  add_camera 1 perch cockatoo.mp4
  gst-launch-1.0 --quiet "${pipeline[@]}" |
    sed --unbuffered --quiet --regexp-extended "s/^tracking \((.*)\): ([0-9]+) buffers$/    \1  frame \2 of $demo_frames/p"
}

# add_camera PAD NAME CLIP sends the start of a clip through the tracker, to its result lines and the wall.
add_camera() {
  pipeline+=(
    masksrc "location=$clips/$3" ! videorate drop-only=true ! 'video/x-raw,framerate=10/1'
    ! identity "eos-after=$((demo_frames + 1))" ! "tracker.sink_$1"
    "tracker.src_$1" ! tee "name=$2"
    "$2." ! queue ! maskenc ! filesink "location=$folder/$2.jsonl"
    "$2." ! queue ! maskoverlay ! "wall.sink_$1"
  )
}
