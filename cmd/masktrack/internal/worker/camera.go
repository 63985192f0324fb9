package worker

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"log/slog"
	"maps"
	"strconv"
	"sync/atomic"
	"time"

	"masktrack/cmd/masktrack/internal/media"
	"masktrack/cmd/masktrack/internal/site"
	"masktrack/element"
	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// poll is the longest that a camera with no frames leaves its other work.
const poll = 50 * time.Millisecond

// A camera is one pipeline, and the goroutine that stands between it and the site.
type camera struct {
	id, name     string
	private      bool // for good: a change ends the run
	screen       screen
	report       atomic.Pointer[report]
	drops, stale atomic.Int64
	noVideo      atomic.Pointer[string] // why, once it has been lost

	// The rest belongs to run.
	handle       *site.Handle
	log          *slog.Logger
	tracker      *media.Tracker
	lost         time.Duration // the pts at which a connection last ended
	seen         time.Time     // when the newest frame came
	status       site.Status
	restoring    restoration
	newest       mask.Frame
	lookout      lookout
	photographer photographer
	untracked    untracked
	watchdog     watchdog
	maxAge       time.Duration
	video        bool // frames are coming
	veiled       bool // it is shown as a private camera, since it may have become one
	bystanders   bool // it follows people, or has done, only to hide them from a viewer
}

type report struct {
	command.Report
	at time.Time
}

func newCamera(h *site.Handle, o Options) *camera {
	now := h.Camera()
	maxAge, _ := strconv.Atoi(o.Properties["max-age"])
	c := &camera{
		id: now.ID, name: now.Name, private: now.Private, handle: h, log: o.Log.With("camera", now.Name),
		status: site.Status{State: site.Connecting, Hiding: now.Private}, restoring: restoration{saved: h.Saved()}, lost: mask.NoPTS,
		maxAge: time.Duration(maxAge) * time.Millisecond,
	}
	if was := h.Status(); was.Cause == trackerCause { // a tracker that fails at every start must not look well in between
		c.status.State, c.status.Error, c.status.Cause, c.watchdog.failure = was.State, was.Error, was.Cause, was.Error
	}
	return c
}

// run returns early only if tracking itself fails. The site then runs the camera anew, from its saved objects.
func (c *camera) run(ctx context.Context, o Options) {
	defer c.screen.close()
	defer c.untracked.clear()
	properties := map[string]string{"stats-interval": "1000"}
	maps.Copy(properties, o.Properties)
	source := map[string]string{"location": c.handle.Camera().Address.Reveal(), "transport": o.Transport}
	var err error
	if c.tracker, err = media.OpenTracker(o.Engine, source, properties, map[string]string{"camera": c.name}); err == nil {
		defer c.tracker.Close()
		err = c.begin()
		for ctx.Err() == nil && err == nil {
			err = cmp.Or(c.obey(), c.listen())
		}
	}
	if err != nil {
		c.status.Stats = c.restoring.list(command.CameraReport{Camera: c.name, Realtime: true, State: command.Ended, Engine: -1})
		c.setState(trouble{site.Failing, trackerCause, err.Error()})
		c.log.Error("tracking has failed", "error", c.handle.Status().Error)
	}
}

func (c *camera) begin() error {
	c.status.Stats = c.restoring.list(command.CameraReport{Camera: c.name, Realtime: true, State: command.Waiting, Engine: -1})
	c.handle.SetStatus(c.status)
	c.send(c.restoring.commands(c.name, image.Point{})...)
	return c.configure()
}

func (c *camera) lose(loss *media.Loss) {
	known := c.status
	if c.status.Reconnects++; c.video {
		c.drops.Add(1)
	}
	c.handle.Break()
	c.lost, c.video, c.watchdog = loss.PTS, false, watchdog{}
	c.setState(trouble{state: site.Reconnecting, text: loss.Error()})
	c.noVideo.Store(new(c.handle.Status().Error))
	if c.status.Error != known.Error { // a camera that is away for a month says so once
		c.log.Warn("no video", "error", c.status.Error, "retry", loss.Retry.Round(100*time.Millisecond))
	}
}

func (c *camera) setState(t trouble) {
	c.status.State, c.status.Cause, c.status.Error = t.state, t.cause, t.text
	c.handle.SetStatus(c.status)
}

// obey passes on the site's commands and settings. They wait while objects are being restored, which could undo them.
func (c *camera) obey() error {
	for !c.video || c.restoring.done {
		select {
		case cmd := <-c.handle.Commands():
			err := errNoPicture
			if c.video {
				err = aim(&cmd, c.newest, time.Since(c.seen))
			}
			if err != nil {
				c.handle.Refuse(cmd, err)
			} else {
				c.send(cmd)
			}
		case <-c.handle.Changed():
			if err := c.configure(); err != nil {
				return err
			}
		default:
			if c.hides() != c.lookout.on {
				return c.configure()
			}
			return nil
		}
	}
	return nil
}

func (c *camera) send(commands ...command.Command) {
	for _, cmd := range commands {
		c.tracker.Command(cmd)
	}
}

func (c *camera) configure() error {
	s := c.handle.Camera().Settings
	hides := c.hides()
	s.Follow = c.follows(s.Follow, hides)
	err := c.tracker.SetPad(map[string]string{
		"follow": s.Follow, "priority": strconv.Itoa(max(s.Priority, 1)), "max-rate": strconv.FormatFloat(s.MaxRate, 'f', -1, 64),
	})
	c.lookout.set(hides, c.tracker.Mark())
	return err
}

// hides reports whether anyone needs the camera's people hidden.
func (c *camera) hides() bool { return c.private || c.screen.hiders.Load() > 0 }

// listen waits a moment for what the pipeline has to tell.
func (c *camera) listen() error {
	news, err := c.tracker.Next(poll)
	c.veil()
	for _, e := range news.Events {
		c.hear(e)
	}
	for _, warning := range news.Warnings {
		c.log.Warn(warning)
	}
	if news.Frame != nil {
		err = cmp.Or(err, c.see(news.Frame))
	}
	for _, loss := range news.Losses {
		c.lose(loss)
	}
	return err
}

func (c *camera) hear(e command.Event) {
	switch {
	case e.Type == command.Stats:
		if e.Report != nil && len(e.Report.Cameras) == 1 {
			c.report.Store(&report{*e.Report, time.Now()})
			c.status.Stats, c.watchdog.finder = c.restoring.list(e.Report.Cameras[0]), e.Report.Cameras[0].FinderError
			c.handle.SetStatus(c.status)
		}
	case !c.restoring.hear(e):
		c.handle.Event(e)
	}
}

// see takes over a frame.
func (c *camera) see(frame *media.Frame) error {
	result, err := element.ReadMeta(frame.Buffer())
	if err != nil {
		frame.Close()
		return err
	}
	c.seen = time.Now()
	c.send(c.restoring.see(&result)...)
	shown := trackedFrame{frame: frame, result: result, private: c.private || c.veiled, lookedOut: c.lookout.covers(frame)}
	c.count(&shown)
	c.newest, result = shown.result, shown.result
	c.screen.show(shown)                 // first, so that a running camera has a picture
	if result.PTS > c.lost && !c.video { // a connection's last few frames come after it has gone
		c.video = true
		c.noVideo.Store(nil)
		c.log.Info("video is running", "size", fmt.Sprintf("%dx%d", result.Width, result.Height))
	}
	if result.State == mask.Stale {
		c.stale.Add(1)
	}
	if c.video {
		c.watchdog.see(result, c.seen)
		c.assess()
	}
	c.handle.Result(result)
	return nil
}
