package base

import (
	"time"

	"masktrack/element/internal/gstc"
)

const complaintInterval = 10 * time.Second

// A Complaint is a warning that a stream may give cause for on every buffer. It reaches the bus now and then, and the
// log always.
type Complaint struct{ posted time.Time }

// Post logs text, and warns of it if a warning is due.
func (c *Complaint) Post(element gstc.Element, text string) {
	element.Log(gstc.LevelInfo, "%s", text)
	if now := time.Now(); now.Sub(c.posted) >= complaintInterval {
		c.posted = now
		element.Warn(gstc.CauseStream, text)
	}
}
