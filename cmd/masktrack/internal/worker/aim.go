package worker

import (
	"errors"
	"fmt"
	"time"

	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// lull is how long a camera has sent nothing before its next frame is not counted on.
const lull = time.Second

var errNoPicture = errors.New("the camera has no picture at the moment")

// aim sees that a command is for a frame that exists, given the newest and how long ago that came. The element would
// keep any other for as long as it takes, and then carry it out on a picture that its sender never saw.
func aim(c *command.Command, newest mask.Frame, age time.Duration) error {
	const why = "has not come; the count starts again when a camera is restarted or moved"
	switch {
	case c.Frame != nil && *c.Frame > newest.Number:
		return fmt.Errorf("frame %d %s, and is now at %d", *c.Frame, why, newest.Number)
	case c.PTS != nil && *c.PTS > newest.PTS:
		return fmt.Errorf("pts %d %s, and is now at %d", int64(*c.PTS), why, int64(newest.PTS))
	case c.Frame == nil && c.PTS == nil && age >= lull:
		c.Frame = &newest.Number
	}
	return nil
}
