package worker

import (
	"encoding/json"
	"image"

	"masktrack/engine/command"
	"masktrack/engine/mask"
	"masktrack/internal/site"
)

const restoreRequest = `"restore"`

// A restoration starts a camera's saved objects in a new element, once a frame has shown what size their masks must be.
type restoration struct {
	saved site.Saved
	done  bool

	size    image.Point // that the commands were made for
	waiting int         // replies
	refused bool
	frame   int64 // that they were carried out on
}

// see returns the commands to send. Until the objects are back it makes results stale, since one that lacks them would
// say that they are gone.
func (r *restoration) see(result *mask.Frame) (commands []command.Command) {
	size := image.Pt(result.Width, result.Height)
	if r.size == (image.Point{}) || r.waiting == 0 && r.refused && size != r.size {
		commands = r.saved.Commands(result.Camera, size)
		for i := range commands {
			commands[i].Request = json.RawMessage(restoreRequest)
		}
		r.size, r.waiting, r.refused = size, len(commands), false
	}
	// A result that is stale already needs no hiding, and on a slow machine no other may come.
	r.done = r.waiting == 0 && (result.State == mask.Stale || result.TrackedFrame >= r.frame)
	if !r.done && len(r.saved.Objects) > 0 {
		result.State, result.TrackedFrame, result.Age, result.Objects = mask.Stale, -1, 0, nil
	}
	return commands
}

// hear reports whether the event is of no concern to anyone else.
func (r *restoration) hear(e command.Event) bool {
	if r.waiting == 0 || e.Type != command.Reply || string(e.Request) != restoreRequest {
		return false
	}
	r.waiting, r.refused = r.waiting-1, r.refused || !e.OK
	if e.Frame != nil {
		r.frame = max(r.frame, *e.Frame)
	}
	return e.OK
}
