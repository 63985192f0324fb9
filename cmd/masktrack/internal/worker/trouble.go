package worker

import (
	"cmp"
	"fmt"
	"time"

	"masktrack/cmd/masktrack/internal/site"
	"masktrack/engine/mask"
)

// A trouble is why a camera that has video is not tracked as it should be. The zero trouble is none.
type trouble struct {
	state site.State
	cause string // a word, for metrics
	text  string
}

// The causes.
const (
	modelCause   = "model"
	maxRateCause = "max_rate"
	finderCause  = site.FinderCause
	trackerCause = "tracker"
)

// A camera is overloaded once so large a share of a span's frames are stale, and until so few are.
const (
	staleSpan  = 5 * time.Second
	overloaded = 0.5
	recovered  = 0.1
)

// A watchdog tells from a camera's results how its tracking goes.
type watchdog struct {
	failure string // of the tracker, until it has run for a span again
	finder  string // why that fails, if it does

	since         time.Time // when the span began
	frames, stale int       // in it
	behind        bool      // by the last whole span
}

func (w *watchdog) see(result mask.Frame, now time.Time) {
	if w.frames == 0 {
		w.since = now
	}
	if w.frames++; result.State == mask.Stale {
		w.stale++
	}
	if now.Sub(w.since) < staleSpan {
		return
	}
	share := float64(w.stale) / float64(w.frames)
	w.failure, w.behind, w.frames, w.stale = "", share > overloaded || w.behind && share > recovered, 0, 0
}

// trouble has no figure that changes in its text, so that it is logged and published once.
func (w *watchdog) trouble(maxRate float64, maxAge time.Duration) trouble {
	switch {
	case w.failure != "":
		return trouble{site.Failing, trackerCause, w.failure}
	case w.behind && maxRate > 0 && maxRate*maxAge.Seconds() < 1:
		return trouble{site.Overloaded, maxRateCause, fmt.Sprintf(
			"many frames have no masks, since a max-rate of %v tracks them further apart than max-age, %v: raise either", maxRate, maxAge)}
	case w.behind:
		return trouble{site.Overloaded, modelCause, fmt.Sprintf(
			"many frames have no masks, since the model does not get through this worker's objects within max-age, %v: "+
				"track fewer objects or cameras here, lower input-size, or raise max-age", maxAge)}
	case w.finder != "":
		return trouble{site.Failing, finderCause, "no new objects are picked up, since the finder fails: " + w.finder}
	}
	return trouble{}
}

// assess sets the state of a camera that has video.
func (c *camera) assess() {
	was, now := c.status, c.watchdog.trouble(c.handle.Camera().MaxRate, c.maxAge)
	if now.state = cmp.Or(now.state, site.Running); now == (trouble{was.State, was.Cause, was.Error}) {
		return
	}
	if c.setState(now); now.cause != "" {
		c.log.Warn("the camera is "+string(now.state), "cause", now.cause, "error", c.handle.Status().Error)
	} else if was.Cause != "" {
		c.log.Info("the camera is tracked again")
	}
}
