package worker

import (
	"encoding/json"
	"image"
	"slices"

	"masktrack/cmd/masktrack/internal/site"
	"masktrack/engine/command"
	"masktrack/engine/mask"
	"masktrack/engine/unsure"
)

const restoreRequest = `"restore"`

// A restoration starts a camera's saved objects in a new element. They go in ahead of the first frame, and so of
// anything that follow finds. If that frame has another size than their masks they are refused, and go in again scaled.
type restoration struct {
	saved site.Saved // once done, only the objects that have not been found
	done  bool

	size    image.Point // that the masks were scaled to; zero at first
	waiting int         // replies
	refused bool
	frame   int64 // that they were carried out on
}

func (r *restoration) commands(camera string, size image.Point) []command.Command {
	commands := r.saved.Commands(camera, size)
	for i := range commands {
		commands[i].Request = json.RawMessage(restoreRequest)
	}
	r.size, r.waiting, r.refused = size, len(commands), false
	return commands
}

// see returns the commands to send. Until the objects are back it makes results stale, since one that lacks them would
// say that they are gone.
func (r *restoration) see(result *mask.Frame) (commands []command.Command) {
	if r.done {
		r.cover(result)
		return nil
	}
	if size := image.Pt(result.Width, result.Height); r.waiting == 0 && r.refused && size != r.size {
		commands = r.commands(result.Camera, size)
	}
	// After a stale result no older one can come, and on a slow machine no other may.
	r.done = r.waiting == 0 && (result.State == mask.Stale && result.Number >= r.frame || result.TrackedFrame >= r.frame)
	if !r.done && len(r.saved.Objects) > 0 {
		result.State, result.TrackedFrame, result.Age, result.Objects = mask.Stale, -1, 0, nil
		result.Unsure, result.Watched = nil, false
	} else {
		r.cover(result)
	}
	return commands
}

// cover has the old places of the objects that have not been found yet stay hidden, as they were. Follow sees to its own.
func (r *restoration) cover(result *mask.Frame) {
	for _, o := range result.Objects {
		i := slices.IndexFunc(r.saved.Objects, func(s site.Object) bool { return s.ID == o.ID })
		switch {
		case i < 0:
		case o.Mask != nil || r.saved.Objects[i].Followed:
			r.saved.Objects = slices.Delete(r.saved.Objects, i, i+1)
		case result.Watched:
			if box := r.saved.Objects[i].Place(image.Pt(result.Width, result.Height)); !box.Empty() {
				result.Unsure = unsure.Limited(append(result.Unsure, mask.Unsure{Cause: mask.Lost, Box: box, Class: o.Class, ID: o.ID}))
			}
		}
	}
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
	return e.OK || r.size == image.Point{}
}

// list has a report name the saved objects while they wait, which for a camera that is down may be long.
func (r *restoration) list(report command.CameraReport) *command.CameraReport {
	if !r.done {
		report.Objects = nil
		for _, o := range r.saved.Objects {
			report.Objects = append(report.Objects, command.ObjectReport{ID: o.ID, Name: o.Name})
		}
	}
	return &report
}
