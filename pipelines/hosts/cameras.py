#!/usr/bin/python3
"""Usage: pipelines/hosts/cameras.py [PROPERTY=VALUE]...

Adds and removes cameras in a playing pipeline, as lines on standard input say, until that ends:

    add door dog:300,380,420,470 masksrc location=in.mp4
    {"op":"seed","camera":"door","name":"ball","points":[[512,400]]}
    remove door

Prints each visible object's camera, frame, name, box and number of pixels. Properties are masktrack's.
"""

import sys
import threading

import gi

gi.require_version("Gst", "1.0")
from gi.repository import GLib, Gst  # noqa: E402

printing = threading.Lock()  # each camera has its own thread


def print_objects(_pad: Gst.Pad, info: Gst.PadProbeInfo) -> Gst.PadProbeReturn:
    result = info.get_buffer().get_custom_meta("GstMaskTrackMeta").get_structure()
    camera, frame = result.get_value("camera"), result.get_value("frame")
    for i in range(result.get_value("count")):
        found = result.get_value(f"object-{i}")
        if found.get_value("visible"):
            left, top, right, bottom = (found.get_value(edge) for edge in ("left", "top", "right", "bottom"))
            pixels = found.get_value("mask").get_data()
            with printing:
                print(camera, frame, found.get_value("name"), left, top, right, bottom, pixels.count(255), flush=True)
    return Gst.PadProbeReturn.OK


class Camera:
    """A source, a pair of masktrack's pads, and a sink."""

    def __init__(self, tracker: Gst.Element, name: str, seed: str, description: str) -> None:
        self.tracker, self.pipeline = tracker, tracker.get_parent()
        self.source = Gst.parse_bin_from_description(f"{description} ! identity name=out", False)
        self.source.add_pad(Gst.GhostPad.new("src", self.source.get_by_name("out").get_static_pad("src")))
        self.sink = Gst.ElementFactory.make("fakesink", None)

        # Neither end may make the pipeline, and so the other cameras, wait for this one's first frame.
        self.source.set_property("async-handling", True)
        self.sink.set_property("async", False)
        self.pipeline.add(self.source)
        self.pipeline.add(self.sink)

        # Requesting sink_N makes src_N too.
        self.pad = tracker.request_pad_simple("sink_%u")
        src = tracker.get_static_pad(self.pad.get_name().replace("sink", "src"))
        self.pad.set_property("camera", name)
        self.pad.set_property("seeds", seed)
        src.add_probe(Gst.PadProbeType.BUFFER, print_objects)

        src.link(self.sink.get_static_pad("sink"))
        self.source.get_static_pad("src").link(self.pad)
        self.sink.sync_state_with_parent()
        self.source.sync_state_with_parent()

    def remove(self) -> None:
        self.pad.send_event(Gst.Event.new_flush_start())  # frees a source that is waiting for the model
        self.source.set_state(Gst.State.NULL)
        self.tracker.release_request_pad(self.pad)
        self.sink.set_state(Gst.State.NULL)
        self.pipeline.remove(self.source)
        self.pipeline.remove(self.sink)


def obey(tracker: Gst.Element, cameras: dict[str, Camera], line: str) -> None:
    match line.split(" ", 3):
        case _ if line.startswith("{"):
            tracker.emit("command", line)
        case ["add", name, seed, description] if name not in cameras:
            try:
                cameras[name] = Camera(tracker, name, seed, description)
            except GLib.Error as error:
                print(f"{name}: {error.message}", file=sys.stderr)
        case ["remove", name] if name in cameras:
            cameras.pop(name).remove()
        case _ if line:
            print(f"expected add NEW-CAMERA SEED SOURCE, remove CAMERA or a JSON command: {line}", file=sys.stderr)


def print_faults(bus: Gst.Bus) -> None:
    """Prints errors and warnings, among which are refused commands, until main says to stop."""
    wanted = Gst.MessageType.ERROR | Gst.MessageType.WARNING | Gst.MessageType.APPLICATION
    while (message := bus.timed_pop_filtered(Gst.CLOCK_TIME_NONE, wanted)).type != Gst.MessageType.APPLICATION:
        fault, _ = message.parse_error() if message.type == Gst.MessageType.ERROR else message.parse_warning()
        print(f"{message.src.get_name()}: {fault.message}", file=sys.stderr)


def main(properties: list[str]) -> None:
    Gst.init(None)
    try:
        tracker = Gst.parse_launchv(["masktrack", *properties])
    except GLib.Error as error:
        sys.exit(error.message)
    pipeline = Gst.Pipeline.new(None)
    pipeline.set_auto_flush_bus(False)
    pipeline.add(tracker)
    printer = threading.Thread(target=print_faults, args=[pipeline.get_bus()])
    printer.start()

    cameras: dict[str, Camera] = {}
    try:
        if pipeline.set_state(Gst.State.PLAYING) == Gst.StateChangeReturn.FAILURE:
            sys.exit(1)
        for line in sys.stdin:
            obey(tracker, cameras, line.strip())
    finally:
        pipeline.set_state(Gst.State.NULL)
        pipeline.get_bus().post(Gst.Message.new_application(None, Gst.Structure.new_empty("stop")))
        printer.join()


if __name__ == "__main__":
    main(sys.argv[1:])
