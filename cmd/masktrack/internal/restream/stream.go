package restream

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"masktrack/cmd/masktrack/internal/media"
)

// A View is what is done to a camera's picture. Its text ends the stream's path.
type View string

// The views.
const (
	Plain   View = ""
	Overlay View = "/overlay" // its objects are drawn
	Hidden  View = "/hidden"  // its people are hidden
)

// A Stream is one view of one camera.
type Stream struct {
	Camera string
	View   View
}

// Path is where the Stream is, on any worker. A bare @ in it would pass for the end of a password.
func (s Stream) Path() string {
	return "/" + strings.ReplaceAll(url.PathEscape(s.Camera), "@", "%40") + string(s.View)
}

// track is what gst-rtsp-server calls a stream's only track.
const track = "/stream=0"

// plainMount follows a camera's name where its Plain view is mounted, for the reason that server.c gives. Clients learn of it.
const plainMount = "/plain"

// parsePath reads a request's path. It also returns where the stream is mounted, with its name as the client spells it.
func parsePath(path string) (s Stream, mounted string, ok bool) {
	name, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	camera, err := url.PathUnescape(name)
	for suffix, view := range map[string]View{"": Plain, plainMount: Plain, string(Overlay): Overlay, string(Hidden): Hidden} {
		if spelt := "/" + name + suffix; err == nil && (path == spelt || path == spelt+"/" || path == spelt+track) {
			return Stream{camera, view}, "/" + name + cmp.Or(suffix, plainMount), true
		}
	}
	return Stream{}, "", false
}

// Cameras are those of the whole site. The methods are called concurrently, and answer at once.
type Cameras interface {
	Find(name string) (private, exists bool)
	Tap(Stream) Tap
}

// A Tap gives a Stream's frames as they come, and none from before it was opened. It is for one goroutine.
type Tap interface {
	// Next returns a frame that Copy made, for the caller to close, or nil if none has come when ctx is done. An error is
	// for the log, and Next may be called again.
	Next(ctx context.Context) (*media.Frame, error)
	Close()
}
