package media

// #include "media.h"
import "C"

import (
	"context"
	"fmt"
	"image"
)

// An Action is something done in a Window.
type Action int

// The actions.
const (
	Press   Action = iota + 1 // of a mouse button
	Move                      // of the mouse
	Release                   // of a mouse button
	Key                       // was pressed
)

// A Gesture is an Action and its details.
type Gesture struct {
	Action Action
	At     image.Point // in the pixels of the image shown
	Button int         // 1 is the left
	Key    string      // as X names it, such as "Return"

	Shift, Control bool // were held
}

// A Window shows images at their own size, and reports the mouse and the keys.
type Window struct{ *pipeline }

// OpenWindow connects to the X display. The window appears with the first image.
func OpenWindow() (Window, error) {
	// Not autovideosink: with no display it shows nothing, and says nothing.
	p, err := play("appsrc name=app max-buffers=1 leaky-type=downstream format=time ! videoconvert ! ximagesink sync=false")
	if err != nil {
		return Window{}, fmt.Errorf("cannot open a window, which needs an X display: %w", err)
	}
	return Window{p}, nil
}

// Show replaces what the window shows.
func (w Window) Show(img *image.RGBA) error {
	f, err := FromImage(img)
	if err == nil {
		w.push(f)
	}
	return err
}

// Next waits for a gesture. It is an error that the window was closed.
func (w Window) Next(ctx context.Context) (Gesture, error) {
	for ctx.Err() == nil {
		message, err := w.await(C.GST_MESSAGE_ELEMENT, pollInterval)
		if err != nil {
			return Gesture{}, err
		}
		if message != nil {
			if g := gestureOf(message); g.Action != 0 {
				return g, nil
			}
		}
	}
	return Gesture{}, ctx.Err()
}

// gestureOf takes over a message. A sink posts each navigation event that nothing upstream has handled.
func gestureOf(message *C.GstMessage) (g Gesture) {
	defer C.gst_message_unref(message)
	var event *C.GstEvent
	if C.gst_navigation_message_get_type(message) != C.GST_NAVIGATION_MESSAGE_EVENT ||
		C.gst_navigation_message_parse_event(message, &event) == 0 {
		return g
	}
	defer C.gst_event_unref(event)
	var x, y C.gdouble
	var button C.gint
	var key *C.gchar
	switch C.gst_navigation_event_get_type(event) {
	case C.GST_NAVIGATION_EVENT_MOUSE_BUTTON_PRESS:
		g.Action = Press
		C.gst_navigation_event_parse_mouse_button_event(event, &button, &x, &y)
	case C.GST_NAVIGATION_EVENT_MOUSE_BUTTON_RELEASE:
		g.Action = Release
		C.gst_navigation_event_parse_mouse_button_event(event, &button, &x, &y)
	case C.GST_NAVIGATION_EVENT_MOUSE_MOVE:
		g.Action = Move
		C.gst_navigation_event_parse_mouse_move_event(event, &x, &y)
	case C.GST_NAVIGATION_EVENT_KEY_PRESS:
		g.Action = Key
		C.gst_navigation_event_parse_key_event(event, &key)
	}
	var modifiers C.GstNavigationModifierType
	C.gst_navigation_event_parse_modifier_state(event, &modifiers)
	g.At, g.Button, g.Key = image.Pt(int(x), int(y)), int(button), C.GoString(key)
	g.Shift = modifiers&C.GST_NAVIGATION_MODIFIER_SHIFT_MASK != 0
	g.Control = modifiers&C.GST_NAVIGATION_MODIFIER_CONTROL_MASK != 0
	return g
}

// Close takes the window away.
func (w Window) Close() { w.close() }
