package gstc

// #include "gstc.h"
import "C"

import "fmt"

// Turns reports whether a tag event says that players turn or mirror the video.
func (e Event) Turns() bool {
	var tags *C.GstTagList
	var method C.GstVideoOrientationMethod
	C.gst_event_parse_tag(e.p, &tags)
	return C.gst_video_orientation_from_tag(tags, &method) != 0 && method != C.GST_VIDEO_ORIENTATION_IDENTITY
}

// CheckUpright returns an error if a tag event on this sink pad says that players turn or mirror the video, and nothing
// upstream has. The tag alone does not tell: the videoflip of GStreamer 1.22 passes on the one that it has applied.
func (p Pad) CheckUpright(tag Event) error {
	if !tag.Turns() || C.gstc_pad_is_turned_upstream(p.p) != 0 {
		return nil
	}
	var tags *C.GstTagList
	var text *C.gchar
	C.gst_event_parse_tag(tag.p, &tags)
	C.gst_tag_list_peek_string_index(tags, literal(C.GST_TAG_IMAGE_ORIENTATION), 0, &text)
	return fmt.Errorf("%s: the video is tagged %s and has not been turned, so positions would not be those that a player shows: "+
		"read it with masksrc, or put videoflip video-direction=auto upstream", C.GoString(p.name()), C.GoString(text))
}
