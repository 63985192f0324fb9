"""Usage: server.py SETTINGS

Serves video over RTSP on the loopback address, and prints its port. SETTINGS is the JSON of rtsptest.go's settings.
"""

import json
import math
import sys
from typing import Any

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtsp", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtsp, GstRtspServer  # noqa: E402

LOOPBACK = "127.0.0.1"
ROLE = "viewer"

# Like a camera's, these have no B-frames, and a key frame every second.
ENCODERS = {
    "h264": "x264enc tune=zerolatency speed-preset=ultrafast threads=1 key-int-max={Rate}"
    " ! rtph264pay name=pay0 config-interval=-1",
    "sliced": "x264enc tune=zerolatency speed-preset=ultrafast threads=2 key-int-max={Rate}"
    " ! rtph264pay name=pay0 config-interval=-1",
    "h265": "x265enc tune=zerolatency speed-preset=ultrafast option-string=pools=none key-int-max={Rate}"
    " ! rtph265pay name=pay0 config-interval=-1",
    # JPEG has the full range, and videoconvert gives that only by way of RGB.
    "mjpeg": "videoconvert ! video/x-raw,format=RGBx ! videoconvert ! video/x-raw,format=I420,colorimetry=1:4:0:0"
    " ! jpegenc ! rtpjpegpay name=pay0",
    "gst": "jpegenc ! rtpgstpay name=pay0 config-interval=1",
}
ENCODERS["udp"] = ENCODERS["h264"]
ENCODERS["touchy"] = ENCODERS["h264"] + " audiotestsrc is-live=true ! alawenc ! rtppcmapay name=pay1"
PATTERN = (
    "videotestsrc is-live=true pattern=solid-color foreground-color=0xffff8000"
    " ! video/x-raw,format=I420,width={Side},height={Side},framerate={Rate}/1"
    " ! compositor name=scene background=checker start-time-selection=first"  # so that no frame lacks the square
)
CLIP = "filesrc name=clip ! decodebin ! videorate ! videoconvert ! videoscale add-borders=false"
FORMAT = "video/x-raw,format=I420,width={Width},height={Height},framerate={Rate}/1"


def sway(pad: Gst.Pad, info: Gst.PadProbeInfo, settings: dict[str, Any]) -> Gst.PadProbeReturn:
    """Moves the square from side to side, never so far that it leaves the middle of the picture."""
    side = settings["Side"]
    offset = round(side / 4 * math.sin(info.get_buffer().pts / Gst.SECOND))
    pad.set_property("xpos", (settings["Width"] - side) // 2 + offset)
    pad.set_property("ypos", (settings["Height"] - side) // 2)
    return Gst.PadProbeReturn.OK


def configure(_factory: GstRtspServer.RTSPMediaFactory, media: GstRtspServer.RTSPMedia, settings: Any) -> None:
    if settings["Clip"]:
        media.get_element().get_by_name("clip").set_property("location", settings["Clip"])
    else:
        square = media.get_element().get_by_name("scene").get_static_pad("sink_0")
        square.add_probe(Gst.PadProbeType.BUFFER, sway, settings)


def new_factory(encoder: str, settings: dict[str, Any]) -> GstRtspServer.RTSPMediaFactory:
    source = CLIP if settings["Clip"] else PATTERN
    factory = GstRtspServer.RTSPMediaFactory()
    factory.set_launch(f"( {source} ! {FORMAT} ! {encoder} )".format_map(settings))
    factory.set_shared(settings["Shared"])
    factory.connect("media-configure", configure, settings)
    udp_ports = GstRtspServer.RTSPAddressPool()
    udp_ports.add_range(LOOPBACK, LOOPBACK, 20000, 29999, 0)
    factory.set_address_pool(udp_ports)
    role = f"{ROLE}, media.factory.access=true, media.factory.construct=true"
    factory.add_role_from_structure(Gst.Structure.new_from_string(role))
    return factory


def new_auth(user: str, password: str) -> GstRtspServer.RTSPAuth:
    token = GstRtspServer.RTSPToken()
    token.set_string("media.factory.role", ROLE)
    auth = GstRtspServer.RTSPAuth()
    auth.add_basic(GstRtspServer.RTSPAuth.make_basic(user, password), token)
    return auth


def refuse_sound(_client: GstRtspServer.RTSPClient, context: GstRtspServer.RTSPContext) -> GstRtsp.RTSPStatusCode:
    if context.uri.abspath.endswith("stream=1"):
        return GstRtsp.RTSPStatusCode.INTERNAL_SERVER_ERROR
    return GstRtsp.RTSPStatusCode.OK


def main(settings: dict[str, Any]) -> None:
    Gst.init(None)
    server = GstRtspServer.RTSPServer(address=LOOPBACK, service=str(settings["Port"]), backlog=64)
    if settings["Password"]:
        server.set_auth(new_auth(settings["User"], settings["Password"]))
    for codec, encoder in ENCODERS.items():
        factory = new_factory(encoder, settings)
        if codec == "udp":
            factory.set_protocols(GstRtsp.RTSPLowerTrans.UDP)
        server.get_mount_points().add_factory(f"/{codec}", factory)
    server.connect("client-connected", lambda _, client: client.connect("pre-setup-request", refuse_sound))
    if not server.attach(None):
        sys.exit(f"cannot listen on port {settings['Port']}")
    print("listening on port", server.get_bound_port(), flush=True)
    GLib.MainLoop().run()


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
