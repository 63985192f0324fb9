#!/usr/bin/python3
"""Usage: pipelines/hosts/arrays.py VIDEO SEEDS [PROPERTY=VALUE]...

Tracks the SEEDS, such as dog:300,380,420,470, through a video, and gets each mask as a numpy array.
Prints its frame, its object's name, its number of pixels and their mean x and y. Properties are masktrack's.
It needs python3-gi, gir1.2-gstreamer-1.0 and python3-numpy.
"""

import sys
from collections.abc import Iterator
from typing import Any

import gi
import numpy as np

gi.require_version("Gst", "1.0")
from gi.repository import GLib, Gst  # noqa: E402


def masks_of(result: Gst.Structure) -> dict[str, Any]:
    """Gives each visible object's mask by its name: height by width booleans, which outlive the buffer."""
    masks = {}
    for i in range(result.get_value("count")):
        found = result.get_value(f"object-{i}")
        if found.get_value("visible"):
            left, top, right, bottom = (found.get_value(edge) for edge in ("left", "top", "right", "bottom"))
            pixels = np.frombuffer(found.get_value("mask").get_data(), np.uint8)
            mask = np.zeros((result.get_value("height"), result.get_value("width")), bool)
            mask[top:bottom, left:right] = pixels.reshape(bottom - top, right - left)
            masks[found.get_value("name")] = mask
    return masks


def track(video: str, seeds: str, properties: list[str]) -> Iterator[dict[str, Any]]:
    """Yields each frame's masks. Tracking waits for the caller."""
    Gst.init(None)
    tracker = ["masktrack", *properties, f"sink_0::seeds={seeds}"]
    sink = ["appsink", "name=out", "sync=false", "max-buffers=2"]
    pipeline = Gst.parse_launchv(["masksrc", "name=in", "!", *tracker, "!", *sink])
    pipeline.get_by_name("in").set_property("location", video)
    out, bus = pipeline.get_by_name("out"), pipeline.get_bus()
    pipeline.set_state(Gst.State.PLAYING)
    try:
        while True:
            sample = out.emit("try-pull-sample", Gst.SECOND // 10)
            if fault := bus.pop_filtered(Gst.MessageType.ERROR | Gst.MessageType.WARNING):
                if fault.type == Gst.MessageType.ERROR:
                    raise fault.parse_error()[0]
                print(fault.parse_warning()[0].message, file=sys.stderr)  # such as a refused seed
            if sample:
                yield masks_of(sample.get_buffer().get_custom_meta("GstMaskTrackMeta").get_structure())
            elif not fault and out.get_property("eos"):
                return
    finally:
        pipeline.set_state(Gst.State.NULL)


def main(args: list[str]) -> None:
    if len(args) < 2:
        sys.exit(__doc__)
    try:
        for frame, masks in enumerate(track(args[0], args[1], args[2:])):
            for name, mask in masks.items():
                rows, columns = mask.nonzero()
                print(frame, name, mask.sum(), f"{columns.mean() + 0.5:.2f} {rows.mean() + 0.5:.2f}")
    except GLib.Error as error:
        sys.exit(error.message)


if __name__ == "__main__":
    main(sys.argv[1:])
