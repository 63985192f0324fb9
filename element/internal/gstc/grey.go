package gstc

// #include "grey.h"
import "C"

import (
	"errors"
	"unsafe"
)

// GreyCaps is grey video of 8 or 16 bits.
const GreyCaps = "video/x-raw, format={ GRAY8, GRAY16_LE, GRAY16_BE }, " +
	"width=(int)[ 1, max ], height=(int)[ 1, max ], framerate=(fraction)[ 0, max ]"

// OfferGeometryOf answers a caps query on pad with its template, at the sizes and rates that the peer of other allows.
func (q Query) OfferGeometryOf(pad, other Pad) { C.gstc_answer_with_geometry(q.p, pad.p, other.p) }

// AnyFormat returns the format of a caps event for any raw video. Its pictures cannot be read.
func (e Event) AnyFormat() (*Format, error) {
	var caps *C.GstCaps
	C.gst_event_parse_caps(e.p, &caps)
	f := new(Format)
	if C.gst_video_info_from_caps(&f.info, caps) == 0 {
		return nil, errors.New("the video's caps give no format or no size")
	}
	return f, nil
}

// NeedsNegotiation reports, once, that a source pad was newly linked or that downstream asked for other caps.
func (p Pad) NeedsNegotiation() bool { return C.gst_pad_check_reconfigure(p.p) != 0 }

// Flushing reports whether the pad refuses data for now.
func (p Pad) Flushing() bool { return C.gstc_is_flushing(p.p) != 0 }

// NegotiateGrey gives a source pad the first of its formats that downstream takes, at the size and rate of video, and
// returns it, or nil. With sameRange the caps state the range of video, unless downstream has a say.
func (p Pad) NegotiateGrey(video *Format, sameRange bool) *Format {
	grey := new(Format)
	if C.gstc_negotiate_grey(p.p, &video.info, gboolean(sameRange), &grey.info) == 0 {
		return nil
	}
	return grey
}

// Name returns the pixel format's name.
func (f *Format) Name() string { return C.GoString(f.info.finfo.name) }

// NewPlane returns a new buffer for a format of one plane. draw must set all its bytes.
func (f *Format) NewPlane(draw func(pix []byte, stride int)) Buffer {
	data := C.g_malloc(f.info.size)
	draw(unsafe.Slice((*byte)(data), f.info.size), int(f.info.stride[0]))
	return Buffer{C.gst_buffer_new_wrapped(data, f.info.size)}
}

// CopyDiscont marks b as following a break in the stream, if another buffer is so marked.
func (b Buffer) CopyDiscont(from Buffer) {
	b.p.mini_object.flags |= from.p.mini_object.flags & C.GST_BUFFER_FLAG_DISCONT
}
