package element

import (
	"time"

	"masktrack/element/internal/gstc"
)

const complaintInterval = 10 * time.Second

// A complaint is a warning that a stream may give cause for on every buffer. It reaches the bus now and then, and the
// log always.
type complaint struct{ posted time.Time }

func (c *complaint) post(element gstc.Element, text string) {
	element.Log(gstc.LevelInfo, "%s", text)
	if now := time.Now(); now.Sub(c.posted) >= complaintInterval {
		c.posted = now
		element.Warn(gstc.CauseStream, text)
	}
}
