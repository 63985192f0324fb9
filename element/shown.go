package element

import (
	"time"

	"masktrack/element/internal/gstc"
	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// shown returns the result of the frame that is on show downstream, if one has left.
func (c *camera) shown() (mask.Frame, bool) {
	s := c.stream.Load()
	if s == nil || s.intake.follower.Load() == nil {
		return mask.Frame{}, false
	}
	f := s.intake.follower.Load()
	if !c.tracker.isPlaying() {
		position := c.src.PeerPosition()
		return f.Shown(func(pts, _ time.Duration) bool { return pts != mask.NoPTS && pts <= position })
	}
	// Behind a compositor, a position would be on another timeline. Running time is the same everywhere.
	now := c.tracker.element.RunningTime() - time.Duration(c.sinkLatency.Load())
	return f.Shown(func(_, running time.Duration) bool { return running != gstc.NoTime && running <= now })
}

// submit gives a command to this camera.
func (c *camera) submit(cmd command.Command) {
	cmd.Camera = c.place.Name()
	c.tracker.submit(cmd, nil)
}

// aimAtShown makes a command that names no frame mean the one on show, since a paused video has no next.
func (t *tracker) aimAtShown(cmd *command.Command) {
	if t.isPlaying() || cmd.Frame != nil || cmd.PTS != nil {
		return
	}
	place := t.desk.Find(cmd.Camera)
	for _, c := range t.cameraList() {
		if c.place != place {
			continue
		}
		if frame, ok := c.shown(); ok {
			cmd.Frame = &frame.Number
		}
	}
}
