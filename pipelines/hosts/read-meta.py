#!/usr/bin/python3
"""Usage: pipelines/hosts/read-meta.py VIDEO SEEDS [PROPERTY=VALUE]...

Prints each visible object's frame, name, box and mask size, read from GstMaskTrackMeta.
"""

import sys
import warnings

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

# Without the gst-python overrides, an array can be read only through a deprecated GValueArray.
warnings.filterwarnings("ignore", "GObject.ValueArray")


def print_objects(_pad: Gst.Pad, info: Gst.PadProbeInfo) -> Gst.PadProbeReturn:
    result = info.get_buffer().get_custom_meta("GstMaskTrackMeta").get_structure()
    for i in range(result.get_value("count")):
        found = result.get_value(f"object-{i}")
        if found.get_value("visible"):
            _, box = found.get_array("box")
            left, top, right, bottom = (box.get_nth(k) for k in range(4))
            pixels = found.get_value("mask").get_data()
            print(result.get_value("frame"), found.get_value("name"), left, top, right, bottom, len(pixels))
    return Gst.PadProbeReturn.OK


def main(video: str, seeds: str, *properties: str) -> None:
    Gst.init(None)
    source = ["filesrc", f"location={video}", "!", "decodebin"]
    track = ["masktrack", "name=m", f"sink_0::seeds={seeds}", *properties]
    pipeline = Gst.parse_launchv([*source, "!", *track, "!", "fakesink"])
    pipeline.get_by_name("m").get_static_pad("src_0").add_probe(Gst.PadProbeType.BUFFER, print_objects)
    pipeline.set_state(Gst.State.PLAYING)
    end = pipeline.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE, Gst.MessageType.EOS | Gst.MessageType.ERROR)
    pipeline.set_state(Gst.State.NULL)
    if end.type == Gst.MessageType.ERROR:
        sys.exit(end.parse_error()[0].message)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
