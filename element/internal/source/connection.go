package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"masktrack/element/internal/base"
	"masktrack/element/internal/gstc"
	"masktrack/internal/address"
)

// A connection is one try at a camera.
type connection struct {
	*decoder
	camera *camera
	done   <-chan struct{}

	track     atomic.Int32 // which of an RTSP camera's is taken, from 1; or -1 if it has offered only others
	unstamped atomic.Bool  // the frames' only times are when they arrive
	complete  atomic.Bool  // a playlist has been read to its end

	segment       gstc.Segment
	announced     bool
	offset        time.Duration // from the decoder's running time to the element's
	position      time.Duration // of the latest frame, in its stream
	first, latest time.Time     // when those frames came
}

// connect returns for how long frames came, and why no more do. That is io.EOF if the stream is to end.
func (c *camera) connect(ctx context.Context, origin string) (lasted time.Duration, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	conn := &connection{camera: c, done: ctx.Done()}
	if conn.decoder, err = newDecoder(origin, c.out, conn, true); err != nil {
		return 0, err
	}
	conn.On("deep-element-added", func(a gstc.Arguments) { conn.guard(a.Element(1)) })
	conn.guard(conn.Child("decode"))
	switch e := conn.Child("origin"); origin {
	case rtspOrigin:
		conn.prepareRTSP(e)
	case httpOrigin:
		conn.prepareHTTP(e)
	case deviceOrigin:
		e.Set("device", c.address.Location())
	}
	c.upstream.set(conn.inlet)
	conn.play()
	var feeding sync.WaitGroup
	if origin == playlistOrigin {
		feed := gstc.NewLoosePad(false, gstc.Handlers{})
		defer feed.Discard()
		feed.Link(conn.Child("origin").Pad("sink"))
		feeding.Go(func() {
			defer c.out.element.Recover()
			conn.followPlaylist(ctx, feed)
		})
	}
	timeout := cmp.Or(base.Millis(c.settings.timeout), 10*time.Second)
	if err = conn.await(ctx, timeout); errors.Is(err, errSilent) {
		err = silence(timeout)
	}
	cancel()
	c.upstream.set(gstc.Pad{})
	conn.close()
	feeding.Wait()
	c.fallback = !c.fallback && conn.first.IsZero() && conn.track.Load() > 0
	return conn.latest.Sub(conn.first), err
}

// plainDemuxers read nothing but what they are given. Others, such as a playlist's, open the files and addresses in it.
var plainDemuxers = map[string]bool{
	"multipartdemux": true, "tsdemux": true, "qtdemux": true, "matroskademux": true, "flvdemux": true, "avidemux": true, "id3demux": true,
}

// guard is shown each element that the stream brings into the pipeline.
func (c *connection) guard(e gstc.Element) {
	switch name := e.Factory().Name(); {
	case name == "decodebin":
		e.Decide("autoplug-select", func(a gstc.Arguments) (leaveUndecoded bool) {
			f := a.Factory(2)
			return !plainDemuxers[f.Name()] && (f.Is("Demux") || f.Is("Bin") || !f.Is("Decoder") && !f.Is("Parser") && !f.Is("Depayloader"))
		})
	case name == "multipartdemux":
		c.unstamped.Store(true)
		e.Set("single-stream", "true") // or decodebin would wait for more
	case e.IsVideoDecoder():
		// A stream that is joined between key frames decodes as grey smears, and an object that was seeded on one would
		// keep that in its memory for good.
		e.Pad("sink").AwaitKeyFrame()
	}
}

// fail says what an error most often means, in plainer words than GStreamer's.
func (c *connection) fail(f gstc.Failure) {
	a, err := c.camera.address, explain(f)
	switch {
	case a.Kind() == address.Device:
		if f.Cause == gstc.CauseNotFound {
			err = fmt.Errorf("%w: %w", errUnreachable, err)
		}
	case f.Cause == gstc.CauseUnauthorized, f.Status == http.StatusUnauthorized:
		err = errLogin
	case f.Status == http.StatusNotFound, f.Cause == gstc.CauseNotFound && a.Kind() == address.RTSP:
		err = errors.New("the camera has no stream at that path")
	case f.Status != 0 && a.Kind() == address.RTSP:
		err = fmt.Errorf("the camera answers with RTSP status %d", f.Status)
	case f.Status != 0:
		err = fmt.Errorf("the camera answers with HTTP status %d", f.Status)
	case c.track.Load() < 0:
		err = errNoVideo
	case f.Cause == gstc.CauseConnect, a.Kind() == address.HTTP && c.signs.Load() == 0 && strings.Contains(f.Detail, "souphttpsrc"):
		if err = errUnreachable; strings.HasPrefix(a.Location(), "rtsps:") || strings.HasPrefix(a.Location(), "https:") {
			err = fmt.Errorf("%w, or this system does not trust its certificate", err)
		}
	}
	if errors.Is(err, errNoVideo) && a.Kind() == address.RTSP {
		err = errors.New("the camera sends no video in H.264, H.265, MJPEG, MPEG-4, VP8, VP9 or AV1")
	}
	c.giveUp(err)
}

// pass makes each connection a new stream, in which a frame's time is its running time.
func (c *connection) pass(event gstc.Event) bool {
	switch event.Type() {
	case gstc.EventCaps:
		if c.announced {
			return c.out.send(event)
		}
		c.announced = true
		c.out.send(gstc.NewVideoStart())
		defer func() { c.out.send(gstc.NewTimeSegment()) }()
		return c.out.send(event)
	case gstc.EventSegment:
		c.segment = event.Segment()
	case gstc.EventEOS:
		if c.camera.settings.stopAtEnd && !c.first.IsZero() && c.isOver() {
			c.giveUp(io.EOF)
		} else {
			c.giveUp(errClosed)
		}
	}
	event.Unref()
	return true
}

// isOver tells a recording's end from its server's. A live stream has no length.
func (c *connection) isOver() bool {
	length := c.inlet.PeerDuration()
	return c.complete.Load() || length > 0 && c.position >= length-length/10-2*time.Second
}

func (c *connection) frame(b gstc.Buffer) gstc.Flow {
	fresh := c.first.IsZero()
	c.position, _ = c.segment.StreamTime(b)
	if c.latest = time.Now(); fresh {
		c.first = c.latest
		if l, ok := c.inlet.PeerLatency(); ok && l.Live && int64(l.Min) > c.camera.latency.Load() {
			c.camera.latency.Store(int64(l.Min))
			c.out.element.LatencyChanged()
		}
	}
	if !c.out.playing.Load() {
		b.Unref()
		return gstc.FlowOK
	}
	c.camera.lastFrame = max(c.retime(c.segment.RunningTime(b), fresh), c.camera.lastFrame+time.Microsecond, 0)
	b = b.Writable()
	b.SetTimes(c.camera.lastFrame, b.Duration())
	if flow := c.out.push(b); flow != gstc.FlowFlushing {
		return flow
	}
	return gstc.FlowOK // a flush downstream is no reason for a camera to stop
}

// retime returns the element's running time for the decoder's.
func (c *connection) retime(t time.Duration, fresh bool) time.Duration {
	now := c.out.element.RunningTime()
	switch {
	case t == gstc.NoTime || c.unstamped.Load():
		return now
	case c.camera.address.Kind() != address.HTTP: // the two differ by a constant, but for a pause or another clock's drift
		if offset := now - c.RunningTime(); fresh || (offset-c.offset).Abs() > 50*time.Millisecond {
			c.offset = offset
		}
		return t + c.offset
	}
	// HLS comes in bursts, so each frame is kept until it is due.
	if early := t + c.offset - now; fresh || early < -time.Second || early > 5*time.Second {
		c.offset = now - t
	}
	select {
	case <-c.done:
	case <-time.After(t + c.offset - now):
	}
	return t + c.offset
}
