// Package caps names what the elements' pads carry besides video.
package caps

import (
	"fmt"

	"masktrack/element/internal/payload"
)

const (
	// JSON is lines of results, commands or events.
	JSON = "application/x-masktrack-json"
	// Scene is ONVIF's scene descriptions.
	Scene = "application/x-onvif-metadata"
	// Messages is what RTP carries. Lines come first, and so are the default.
	Messages = JSON + "; " + Scene
	// Text is for the template of a pad that reads lines. It only keeps a link that names no pad, such as that of a
	// decoder's audio, from choosing that pad.
	Text = JSON + "; application/json; application/x-ndjson; application/octet-stream; text/plain; text/x-raw"
)

// RTP is Messages in packets.
var RTP = fmt.Sprintf("application/x-rtp, media=application, clock-rate=%d, encoding-name={%s, %s}",
	payload.ClockRate, payload.Lines.Encoding, payload.ONVIF.Encoding)
