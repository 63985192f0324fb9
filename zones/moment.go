package zones

import (
	"time"

	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// A moment is the latest frame, its time, and the events that it has caused.
type moment struct {
	begun  bool // there has been a frame
	camera string
	number int64
	pts    time.Duration
	utc    time.Time
	stamp  time.Duration // what time is told by, or NoPTS
	joined bool          // the next frame follows on from this one

	now, step time.Duration // on a clock that never goes back; and since the frame before
	events    []command.Event
}

// advance goes by the frames' timestamps, or else their times of capture, or else takes them to be a period apart.
func (m *moment) advance(f mask.Frame, stamp, period time.Duration) {
	switch {
	case !m.joined || f.Number == m.number && stamp == m.stamp: // the same frame again
		m.step = 0
	case m.stamp != mask.NoPTS && stamp > m.stamp:
		m.step = stamp - m.stamp
	case !m.utc.IsZero() && f.UTC.After(m.utc):
		m.step = f.UTC.Sub(m.utc)
	default:
		m.step = period
	}
	m.camera, m.number, m.pts, m.utc, m.stamp, m.joined = f.Camera, f.Number, f.PTS, f.UTC, stamp, true
	m.now, m.begun = m.now+m.step, true
}

func (m *moment) report(what command.EventType, b *body, p command.Passage) {
	p.Class, p.Box = b.object.Class, corners(b)
	if m.begun && m.pts != mask.NoPTS {
		p.PTS = new(m.pts)
	}
	if !m.utc.IsZero() {
		p.UTC = new(m.utc.UTC())
	}
	m.events = append(m.events, command.Event{
		Type: what, Camera: m.camera, Frame: new(m.number), ID: b.object.ID, Name: b.object.Name, Passage: &p,
	})
}

func corners(b *body) [4]int { return [4]int{b.box.Min.X, b.box.Min.Y, b.box.Max.X, b.box.Max.Y} }

func (m *moment) takeEvents() (events []command.Event) {
	events, m.events = m.events, nil
	return events
}
