package combiner

import (
	"slices"
	"sync"
	"time"

	"masktrack/element/internal/gstc"
	"masktrack/element/internal/pointer"
	"masktrack/element/internal/sender"
	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// maxShown is how many frames may lie between a combiner and the window that shows them.
const maxShown = 32

// A remote is a combiner's commands pad. It turns clicks on the video into commands for the tracker that made the
// lines, about the frame that was on show, by that tracker's number.
type remote struct {
	pad    gstc.Pad
	sender *sender.Pad
	clicks pointer.Clicks

	mu    sync.Mutex
	shown []shownFrame
}

type shownFrame struct {
	running time.Duration
	result  mask.Frame
}

func (r *remote) add(element gstc.Element) { r.pad, r.sender = sender.Add(element, "commands") }

// begin starts the stream of commands if it is not under way, at the start of each stretch of video.
func (r *remote) begin() {
	if out := r.sender.Outbox(); out != nil {
		out.Begin()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.shown = nil
}

func (r *remote) end() {
	if out := r.sender.Outbox(); out != nil {
		out.End()
	}
}

// show notes a frame that is leaving. Its number is the tracker's only if it has been given a line.
func (r *remote) show(running time.Duration, result mask.Frame, numbered bool) {
	if !r.pad.IsLinked() {
		return
	}
	if !numbered {
		result.Number = -1
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.shown = append(slices.Delete(r.shown, 0, max(len(r.shown)-maxShown+1, 0)), shownFrame{running, result})
}

// onShow returns the result of the frame that the sinks downstream of video have got to.
func (r *remote) onShow(video gstc.Pad) (result mask.Frame, ok bool) {
	now := video.RunningTimeOnShow()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, f := range slices.Backward(r.shown) {
		if result, ok = f.result, true; f.running <= now || now == gstc.NoTime {
			break
		}
	}
	return result, ok
}

// navigate sends the command that a navigation event completes, if any.
func (r *remote) navigate(event gstc.Event, video gstc.Pad) {
	e, ok := event.Navigation()
	if !ok {
		return
	}
	shown, ok := r.onShow(video)
	if !ok {
		return
	}
	gesture, frame, ok := r.clicks.Follow(e, shown)
	if !ok {
		return
	}
	cmd, ok := gesture.Command(frame)
	if !ok {
		return
	}
	if cmd.Camera = frame.Camera; frame.Number < 0 {
		cmd.Frame = nil
	}
	// The tracker's picture may have another size than this one.
	if line, err := normalized(cmd, frame).MarshalJSON(); err == nil {
		r.sender.Outbox().Add(append(line, '\n'))
	}
}

func normalized(cmd command.Command, frame mask.Frame) command.Command {
	width, height := float64(frame.Width), float64(frame.Height)
	if b := cmd.Box; b != nil {
		cmd.Box, cmd.Normalized = &[4]float64{b[0] / width, b[1] / height, b[2] / width, b[3] / height}, true
	}
	for i, p := range cmd.Points {
		cmd.Points[i].X, cmd.Points[i].Y, cmd.Normalized = p.X/width, p.Y/height, true
	}
	return cmd
}
