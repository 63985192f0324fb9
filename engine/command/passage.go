package command

import "time"

// The types of Event that have a Passage.
const (
	Entered   EventType = "entered"   // an object has come into a zone
	Left      EventType = "left"      // and is no longer in it
	Loitering EventType = "loitering" // it has been in the zone for long
	Crossed   EventType = "crossed"   // an object has gone over a line
)

// A Passage is what an object did at a zone or a line.
type Passage struct {
	Zone  string         `json:"zone"` // or the line's name
	Class string         `json:"class,omitzero"`
	Box   [4]int         `json:"box"` // where the object was last seen: left, top, right, bottom
	PTS   *time.Duration `json:"pts"` // of the event's frame, if it has one
	UTC   *time.Time     `json:"utc"` // likewise

	Direction Direction      `json:"direction,omitzero"` // of Crossed
	Duration  *time.Duration `json:"duration,omitzero"`  // of Left and Loitering: the time spent in the zone
	Cause     Cause          `json:"cause,omitzero"`     // of Left
}

// A Direction is a way over a line.
type Direction string

// The directions.
const (
	In  Direction = "in" // to the right hand of someone who goes from the line's first point to its second
	Out Direction = "out"
)

// A Cause says why an object has left a zone.
type Cause string

// The causes.
const (
	CauseMoved   Cause = "moved"   // it was seen outside
	CauseHidden  Cause = "hidden"  // it has not been seen for too long
	CauseDropped Cause = "dropped" // it is no longer tracked
	CauseEnded   Cause = "ended"   // the stream is over
	CauseChanged Cause = "changed" // the zone is gone, or is no longer for that object
)
