package gstc

// #include "gstc.h"
import "C"

import (
	"image"

	"masktrack/element/internal/pointer"
)

// EventNavigation is what a window sends upstream of its mouse and keyboard.
const EventNavigation EventType = C.GST_EVENT_NAVIGATION

// Navigation reads a navigation event of the mouse or keyboard. For any other event it returns false.
func (e Event) Navigation() (event pointer.Event, ok bool) {
	var x, y C.gdouble
	var button C.gint
	var key *C.gchar
	var parsed C.gboolean
	switch C.gst_navigation_event_get_type(e.p) {
	case C.GST_NAVIGATION_EVENT_MOUSE_MOVE:
		event.Kind, parsed = pointer.Move, C.gst_navigation_event_parse_mouse_move_event(e.p, &x, &y)
	case C.GST_NAVIGATION_EVENT_MOUSE_BUTTON_PRESS:
		event.Kind, parsed = pointer.Press, C.gst_navigation_event_parse_mouse_button_event(e.p, &button, &x, &y)
	case C.GST_NAVIGATION_EVENT_MOUSE_BUTTON_RELEASE:
		event.Kind, parsed = pointer.Release, C.gst_navigation_event_parse_mouse_button_event(e.p, &button, &x, &y)
	case C.GST_NAVIGATION_EVENT_KEY_PRESS:
		event.Kind, parsed = pointer.KeyDown, C.gst_navigation_event_parse_key_event(e.p, &key)
	case C.GST_NAVIGATION_EVENT_KEY_RELEASE:
		event.Kind, parsed = pointer.KeyUp, C.gst_navigation_event_parse_key_event(e.p, &key)
	}
	if parsed == 0 {
		return pointer.Event{}, false
	}
	var state C.GstNavigationModifierType
	C.gst_navigation_event_parse_modifier_state(e.p, &state)
	event.At = image.Pt(int(x), int(y))
	event.Button, event.Key, event.State = int(button), C.GoString(key), pointer.State(state)
	return event, true
}

// AskPeer sends an empty custom query out of a pad, and reports whether an element said yes to it.
func (p Pad) AskPeer(name string) bool {
	query := C.gst_query_new_custom(C.GST_QUERY_CUSTOM, C.gst_structure_new_empty(literal(name)))
	defer C.gst_query_unref(query)
	return C.gst_pad_peer_query(p.p, query) != 0
}

// Asks reports whether the query is AskPeer's of that name.
func (q Query) Asks(name string) bool {
	if q.p._type != C.GST_QUERY_CUSTOM {
		return false
	}
	structure := C.gst_query_get_structure(q.p)
	return structure != nil && C.gst_structure_has_name(structure, literal(name)) != 0
}
