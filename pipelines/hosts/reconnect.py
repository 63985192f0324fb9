#!/usr/bin/python3
"""Usage: pipelines/hosts/reconnect.py RTSP_URL... [PROPERTY=VALUE]...

Shows cameras side by side in one window, as wall.sh does, and prints their result lines. A camera that fails or goes
silent is given a new source. Its masktrack pad stays, and so its objects carry on. Properties are masktrack's.
"""

import math
import signal
import sys
import time

import gi

gi.require_version("Gst", "1.0")
from gi.repository import GLib, Gst  # noqa: E402

FIRST_WAIT, LONGEST_WAIT = 4, 60  # seconds with no frame before a source is replaced

# decodebin, unlike decodebin3, would hold up the pipeline's state changes until its camera had sent a frame.
SOURCE = "rtspsrc name=rtsp latency=200 ! application/x-rtp,media=video ! decodebin3 ! identity name=out"


class Camera:
    """Keeps a working source on one of masktrack's sink pads."""

    def __init__(self, pipeline: Gst.Pipeline, number: int, url: str) -> None:
        self.pipeline, self.number, self.url = pipeline, number, url
        self.pad = pipeline.get_by_name("m").get_static_pad(f"sink_{number}")
        self.pad.add_probe(Gst.PadProbeType.BUFFER, self.on_frame)
        self.pad.add_probe(Gst.PadProbeType.EVENT_DOWNSTREAM, self.on_event)
        self.wait = FIRST_WAIT
        self.connect()
        GLib.timeout_add(500, self.watch)

    def connect(self) -> None:
        self.source = Gst.parse_bin_from_description(SOURCE, False)
        self.source.get_by_name("rtsp").set_property("location", self.url)
        self.source.set_name(f"camera {self.number}")
        self.source.add_pad(Gst.GhostPad.new("src", self.source.get_by_name("out").get_static_pad("src")))
        self.pipeline.add(self.source)
        self.source.get_static_pad("src").link(self.pad)
        self.source.sync_state_with_parent()
        self.heard = time.monotonic()

    def on_frame(self, _pad: Gst.Pad, _info: Gst.PadProbeInfo) -> Gst.PadProbeReturn:
        self.heard, self.wait = time.monotonic(), FIRST_WAIT
        return Gst.PadProbeReturn.OK

    def on_event(self, _pad: Gst.Pad, info: Gst.PadProbeInfo) -> Gst.PadProbeReturn:
        """A source that fails ends its stream. Nothing downstream may hear of that, or it would end too."""
        return Gst.PadProbeReturn.DROP if info.get_event().type == Gst.EventType.EOS else Gst.PadProbeReturn.OK

    def watch(self) -> bool:
        """Silence is the one sign that every kind of failure gives."""
        if time.monotonic() - self.heard > self.wait:
            print(f"camera {self.number}: no frame for {self.wait} s; connecting again", file=sys.stderr)
            self.source.set_state(Gst.State.NULL)
            self.pipeline.remove(self.source)
            self.wait = min(2 * self.wait, LONGEST_WAIT)
            self.connect()
        return True


def build(count: int, properties: list[str]) -> Gst.Pipeline:
    """Returns the pipeline with no sources."""
    columns = math.ceil(math.sqrt(count))
    rows, width, height = math.ceil(count / columns), 1280 // columns, 720 // columns
    tiles = branches = ""
    for i in range(count):
        tiles += f"""
            sink_{i}::xpos={i % columns * width} sink_{i}::ypos={i // columns * height}
            sink_{i}::width={width} sink_{i}::height={height} sink_{i}::sizing-policy=keep-aspect-ratio
            sink_{i}::max-last-buffer-repeat={Gst.SECOND}"""
        branches += f"""
            m.src_{i} ! tee name=tee{i} ! queue ! maskenc ! lines.
            tee{i}. ! videoscale ! video/x-raw,height={height},pixel-aspect-ratio=1/1 ! maskoverlay
            ! queue ! wall.sink_{i}"""
    # With force-live the wall runs while no camera does, and min-upstream-latency leaves room for those yet to come.
    rest = f"""
        compositor name=wall background=black force-live=true min-upstream-latency={600 * Gst.MSECOND} {tiles}
        ! video/x-raw,format=I420,width={columns * width},height={rows * height},framerate=25/1
        ! videoconvert ! autovideosink
        funnel name=lines ! fdsink sync=false async=false {branches}"""
    return Gst.parse_launchv(["masktrack", "name=m", "mode=realtime", *properties, *rest.split()])


def main(urls: list[str], properties: list[str]) -> None:
    Gst.init(None)
    pipeline, loop = build(len(urls), properties), GLib.MainLoop()
    failures: list[str] = []

    def on_message(_bus: Gst.Bus, message: Gst.Message) -> None:
        if message.type == Gst.MessageType.LATENCY:
            pipeline.recalculate_latency()
        elif message.type in (Gst.MessageType.WARNING, Gst.MessageType.ERROR):
            failed = message.type == Gst.MessageType.ERROR
            text = (message.parse_error() if failed else message.parse_warning())[0].message
            owners = [camera.source for camera in cameras if message.src.has_as_ancestor(camera.source)]
            if failed and not owners and message.src.has_as_ancestor(pipeline):  # a replaced source is in neither
                failures.append(text)
                loop.quit()
            else:
                print(f"{(owners[0] if owners else message.src).get_name()}: {text}", file=sys.stderr)

    pipeline.get_bus().add_signal_watch()
    pipeline.get_bus().connect("message", on_message)
    GLib.unix_signal_add(GLib.PRIORITY_DEFAULT, signal.SIGINT, loop.quit)
    cameras = [Camera(pipeline, number, url) for number, url in enumerate(urls)]
    pipeline.set_state(Gst.State.PLAYING)
    loop.run()
    pipeline.set_state(Gst.State.NULL)
    sys.exit(failures[0] if failures else 0)


if __name__ == "__main__":
    addresses = [word for word in sys.argv[1:] if word.startswith("rtsp")]
    if not addresses:
        sys.exit(__doc__)
    main(addresses, [word for word in sys.argv[1:] if word not in addresses])
