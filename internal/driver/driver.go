// Package driver takes one camera's frames and commands through the model, so that neither video nor commands depend on
// the other's pace. The element and the tool both use it, and it knows nothing of GStreamer.
//
// Each frame joins a history, from which the model reads and on which late commands act. In return the caller gets a
// Ticket, for the result that the frame is to leave with.
//
// One goroutine owns a camera's state, and never waits for anything but its next message (loop.go). Whatever takes time
// is done by others, which talk to it as callers do: one runs the model's steps (step.go), and one waits for each of a
// live camera's looks (livelooks.go). A look is a run of the detector.
package driver

import (
	"context"
	"errors"
	"image"
	"time"

	"masktrack/engine"
	"masktrack/engine/command"
)

// A Picture is a handle on a frame's pixels, wherever they are. The driver never reads them. Scale may be called by
// several goroutines at once.
type Picture interface {
	engine.Picture
	Size() image.Point
	// Bytes is how much of Settings.HistoryBytes it takes.
	Bytes() int
	// Release is called once, when nothing has a use for the pixels any more. It must not wait.
	Release()
}

// A Pooled is a Picture in memory that all cameras share, such as a GPU's. It leaves the history early once it is Overdue,
// so that new frames find room.
type Pooled interface {
	Picture
	Overdue() bool
}

// A Frame is a picture, and when it is from.
type Frame struct {
	Number  int64         // one more than that of the frame before
	PTS     time.Duration // or mask.NoPTS
	Running time.Duration // its running time, or mask.NoPTS
	Elapsed time.Duration // on a clock that never jumps
	UTC     time.Time
	Arrived time.Time
	Fresh   bool // it follows a flush or starts a stream, so earlier masks say nothing about it
	Picture Picture

	Detections []engine.Detection // those that came with it
}

// Settings come with each frame, so they may change at any time.
type Settings struct {
	engine.Options
	Finding
	History      time.Duration // how far back frames are kept
	HistoryBytes int

	Realtime bool // frames may be skipped; the rest applies only then
	Latency  time.Duration
	Room     int // how many frames may be waiting for their masks
	MaxAge   time.Duration
	MaxRate  float64 // frames a second, or 0
}

// Finding says what a camera looks for, and who is asked.
type Finding struct {
	Finder     Finder // with none, the frames' own Detections answer
	Pacer      Pacer  // needed with a Finder in realtime
	Upstream   bool   // the frames' Detections are followed too, all of them if Follow is empty
	Follow     []string
	Confidence float32
	Interval   time.Duration
	LookBack   time.Duration // how far back what follow starts is traced, outside realtime
	Privacy    Privacy
}

// repeats reports whether the Finder is asked again and again.
func (f Finding) repeats() bool { return f.Finder != nil && len(f.Follow) > 0 }

// A Finder is a detector at which cameras take turns.
type Finder interface {
	// Find calls ask once what the phrases need is loaded and the turn has come, and is done with the Query's picture when it returns. A regular look is
	// one for Follow.
	Find(ctx context.Context, regular bool, phrases []string, ask func() engine.Query) (engine.Sighting, error)
}

// A Pacer spreads the regular looks of the live cameras that share a Finder.
type Pacer interface {
	// Repeat calls look until ctx is done, and rests between calls for at least as long as look says.
	Repeat(ctx context.Context, look func() (rest time.Duration))
}

// A Model is an *engine.Camera.
type Model interface {
	Track(context.Context, engine.Frame) (engine.Result, error)
	Retrace(context.Context, []int, []engine.Past) error
	TakeTurns(context.Context, func() bool) error
	SetOptions(engine.Options)
	Close()
}

// A Host is what a Camera needs of its owner. It is called from several goroutines, never while other cameras wait, and
// may call the Camera.
type Host interface {
	// Open waits until the model is loaded.
	Open(context.Context) (Model, error)
	// Announce is given a frame's events before its Ticket has the frame's own masks.
	Announce([]command.Event)
	// Warn reports what keeps follow from starting objects.
	Warn(error)
	// Fail reports the error that has stopped the Camera.
	Fail(error)
}

// Counts are what has become of a camera's frames so far.
type Counts struct {
	Frames, Tracked, Skipped int64
	Left, WithMasks          int64         // frames that have been collected, and those of them that were not stale
	Delay, Age               time.Duration // the sums over each of those two
	FinderError              string        // while regular looks fail
}

// ErrStopped is the error of a Camera that is closed, or whose Host has been told of a failure.
var ErrStopped = errors.New("tracking has stopped")

var errClosed = errors.New("the camera was removed or stopped before the model came to this command")
