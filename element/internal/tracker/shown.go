package tracker

import (
	"masktrack/element/internal/gstc"
	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// shown returns the result of the frame that is on show downstream, if one has left.
func (c *camera) shown() (mask.Frame, bool) {
	s := c.stream.Load()
	if s == nil || s.intake.driver.Load() == nil {
		return mask.Frame{}, false
	}
	// Behind a compositor, stream time would be on another timeline. Running time is the same everywhere.
	return s.intake.driver.Load().Shown(c.src.RunningTimeOnShow())
}

// navigate gives the camera the command that a navigation event completes, if any.
func (c *camera) navigate(event gstc.Event) {
	e, ok := event.Navigation()
	if !ok || !c.tracker.Settings().navigation {
		return
	}
	shown, ok := c.shown()
	if !ok {
		return
	}
	if gesture, frame, ok := c.clicks.Follow(e, shown); ok {
		if cmd, ok := gesture.Command(frame); ok {
			c.submit(cmd)
		}
	}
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
