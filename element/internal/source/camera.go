package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"masktrack/element/internal/base"
	"masktrack/element/internal/gstc"
	"masktrack/internal/address"
)

// A camera is a live source. It is connected to again and again, and downstream sees one endless timeline.
type camera struct {
	address  address.Address
	settings settings
	out      *outlet
	upstream upstream
	latency  atomic.Int64 // the most that any connection has needed

	// These belong to run, or to the thread of the one connection that it waits for.
	login     int           // which of the address's is used
	fallback  bool          // the next connection may use UDP
	lastFrame time.Duration // the running time of the latest
}

// A loss is the element message for a connection that has failed, ended or frozen.
type loss struct {
	Error   string `json:"error"`
	Refused bool   `json:"refused"` // the camera answered, and so waiting may not help
	Retry   int    `json:"retry"`   // milliseconds until the next connection
	PTS     int64  `json:"pts"`     // of the last frame so far, or -1
}

var (
	errUnreachable = errors.New("the camera cannot be reached")
	errLogin       = errors.New("the camera wants another user name or password")
	errClosed      = errors.New("the camera closed the stream")
)

func newCamera(a address.Address, s settings, out *outlet) *camera {
	c := &camera{address: a, settings: s, out: out, lastFrame: gstc.NoTime}
	c.latency.Store(int64(base.Millis(s.latency)))
	return c
}

func (c *camera) run(ctx context.Context) {
	var waits backOff
	for said := ""; ; {
		lasted, err := c.try(ctx)
		if ctx.Err() != nil || c.out.ending.Load() {
			return
		} else if errors.Is(err, io.EOF) {
			c.out.requestEnd()
			return
		}
		wait, why := waits.next(lasted), c.address.Scrub(err.Error())
		absent := errors.Is(err, errUnreachable) || errors.Is(err, errSilent) || errors.Is(err, errClosed)
		c.out.element.Post(gstc.Record{Name: "masksrc", Value: loss{why, !absent, int(wait.Milliseconds()), int64(c.lastFrame)}})
		if why != said || lasted > 0 { // a camera that is away for a month says so once
			c.out.element.WarnAbout(gstc.CauseRead, c.address.String(), why+"; connecting again")
		}
		said = why
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}

// try is connect, and connects once more at once where the camera's answer says how.
func (c *camera) try(ctx context.Context) (lasted time.Duration, err error) {
	origin := map[address.Kind]string{address.RTSP: rtspOrigin, address.HTTP: httpOrigin, address.Device: deviceOrigin}[c.address.Kind()]
	lasted, err = c.connect(ctx, origin)
	if errors.Is(err, errLogin) && len(c.address.Logins()) > 1 {
		c.login = 1 - c.login
		lasted, err = c.connect(ctx, origin)
	}
	if errors.Is(err, errPlaylist) {
		return c.connect(ctx, playlistOrigin)
	}
	return lasted, err
}

type silence time.Duration

func (s silence) Error() string {
	return fmt.Sprintf("the camera has sent no frame for %v", time.Duration(s))
}

func (silence) Unwrap() error { return errSilent }

// query says that the source is live also while it is away, so that nothing waits for it.
func (c *camera) query(query gstc.Query) bool {
	if query.Type() != gstc.QueryLatency {
		return c.out.src.ForwardQuery(query)
	}
	query.SetLatency(gstc.Latency{Live: true, Min: time.Duration(c.latency.Load()), Max: gstc.NoTime})
	return true
}

func (c *camera) event(event gstc.Event) bool {
	if event.Type() == gstc.EventSeek {
		event.Unref()
		return false
	}
	return c.upstream.tell(event)
}

// A backOff is the last wait between connections, before its jitter.
type backOff time.Duration

// next doubles the wait until a stream has lasted. Its jitter keeps the cameras behind one recorder from calling it all at once.
func (b *backOff) next(lasted time.Duration) time.Duration {
	const first, longest, recovered = time.Second, 30 * time.Second, 10 * time.Second
	if lasted >= recovered {
		*b = 0
	}
	wait := min(max(2*time.Duration(*b), first), longest)
	*b = backOff(wait)
	return wait - rand.N(wait/4)
}
