#!/usr/bin/python3
"""Usage: pipelines/rtsp-server.py [--host ADDRESS] [--port PORT] [--keyframes N] CAMERA|VIDEO [PROPERTY=VALUE]...

Tracks a camera or a file while anyone watches, and serves its video and result lines at rtsp://ADDRESS:PORT/masks.
Commands come as RTP to the UDP port of the same number. Whoever can reach the address may watch and command, so it is
this machine's own unless --host says otherwise. Properties are masktrack's. It needs gir1.2-gst-rtsp-server-1.0.

  GST_PLUGIN_PATH=build pipelines/rtsp-server.py rtsp://door.example/live &
  GST_PLUGIN_PATH=build pipelines/rtsp-client.sh 127.0.0.1 8554
"""

import argparse
import signal
import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtp", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtp, GstRtspServer  # noqa: E402

# As a byte stream, x264 puts the parameter sets before each key frame. rtph264pay's config-interval would put them
# before each of its slices, which ffmpeg takes for so many frames.
PIPELINE = """
    masksrc name=source ! m.sink_0  m.src_0 ! tee name=both
    both. ! queue ! videoconvert ! video/x-raw,format=I420
        ! x264enc tune=zerolatency speed-preset=veryfast key-int-max={keyframes}
        ! video/x-h264,stream-format=byte-stream ! rtph264pay name=pay0 pt=96
    both. ! queue ! maskenc ! rtpmaskpay name=pay1 pt=97
    udpsrc name=commands reuse=false caps=application/x-rtp,media=application,clock-rate=90000,encoding-name=X-MASKTRACK
        ! rtpmaskdepay ! m.control
"""


class Factory(GstRtspServer.RTSPMediaFactory):  # type: ignore[misc]
    """Makes the one pipeline that all clients share."""

    def __init__(self, args: argparse.Namespace) -> None:
        super().__init__()
        self.args = args
        self.set_shared(True)

    def do_create_element(self, _url: object = None) -> Gst.Element:
        args = self.args
        words = PIPELINE.format(keyframes=args.keyframes).split()
        media = Gst.parse_launchv_full(
            ["(", "masktrack", "name=m", "mode=realtime", *args.properties, *words, ")"],
            None,
            Gst.ParseFlags.FATAL_ERRORS,
        )
        media.get_by_name("source").set_property("location", args.video)
        media.get_by_name("commands").set_property("address", args.host)
        media.get_by_name("commands").set_property("port", args.port)
        # With this clock in the packets, a client can pair frames and lines from the first on, with no wait for RTCP.
        for name in ("pay0", "pay1"):
            extension = GstRtp.RTPHeaderExtension.create_from_uri("urn:ietf:params:rtp-hdrext:ntp-64")
            extension.set_property("every-packet", True)
            extension.set_id(1)
            media.get_by_name(name).emit("add-extension", extension)
        return media

    def do_media_configure(self, media: GstRtspServer.RTSPMedia) -> None:
        bus = media.get_element().get_parent().get_bus()
        bus.enable_sync_message_emission()
        bus.connect("sync-message::error", lambda _, m: print(m.parse_error()[0].message, file=sys.stderr))
        bus.connect("sync-message::warning", lambda _, m: print(m.parse_warning()[0].message, file=sys.stderr))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__.removeprefix("Usage: "))
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8554, help="0 takes a free one")
    parser.add_argument("--keyframes", type=int, default=30, help="frames from one to the next; fewer mend loss sooner")
    parser.add_argument("video")
    parser.add_argument("properties", nargs="*")
    args = parser.parse_args()

    Gst.init(None)
    factory = Factory(args)
    try:
        factory.do_create_element()
    except GLib.Error as error:
        sys.exit(error.message)
    server = GstRtspServer.RTSPServer(address=args.host, service=str(args.port))
    server.get_mount_points().add_factory("/masks", factory)
    if not server.attach(None):
        sys.exit(f"cannot listen on {args.host} port {args.port}")
    args.port = server.get_bound_port()
    print(f"serving rtsp://{args.host}:{args.port}/masks", flush=True)
    loop = GLib.MainLoop()
    GLib.unix_signal_add(GLib.PRIORITY_DEFAULT, signal.SIGINT, loop.quit)
    loop.run()


if __name__ == "__main__":
    main()
