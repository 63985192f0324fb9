package combiner

import (
	"context"
	"fmt"
	"time"

	"masktrack/element/internal/base"
	"masktrack/element/internal/gstc"
	"masktrack/element/internal/match"
	"masktrack/element/internal/meta"
	"masktrack/engine/mask"
)

// livePatience is how long live lines may be missing, or matched only roughly, before the user is told. Senders start,
// and report their clocks, within it.
const livePatience = 10 * time.Second

// videoState is what a combiner knows of its video.
type videoState struct {
	format  *gstc.Format
	segment gstc.Segment
	last    match.Frame
	origin  time.Duration // the first stream time
	failed  bool          // an error has been posted, and no frame may pass

	stalled   bool          // a frame has waited in vain,
	stalledOn *match.Line   // and this was the newest line then
	lateFor   time.Duration // how long a stretch of frames has
	roughFor  time.Duration
	matched   bool // some frame has had a line that may be its own
	complaint base.Complaint
}

func newVideoState() videoState {
	const guess = time.Second / 30 // until two frames have come, if they do not say
	return videoState{
		last:   match.Frame{Stamp: match.Stamp{Running: match.NoTime, Stream: match.NoTime, Number: -1}, Interval: guess},
		origin: match.NoTime,
	}
}

// next describes the next frame, and reports whether it lies before the last.
func (v *videoState) next(buffer gstc.Buffer, align string) (f match.Frame, back bool) {
	f = match.Frame{Stamp: match.Stamp{Running: v.segment.RunningTime(buffer), Stream: match.NoTime, Number: v.last.Number + 1}}
	f.Sender, _ = buffer.Captured()
	if t, ok := v.segment.StreamTime(buffer); ok {
		if f.Stream = t; align == alignStart {
			f.Stream = since(&v.origin, t)
		}
		back = f.Stream < v.last.Stream
	}
	switch step := f.Running - v.last.Running; {
	case buffer.Duration() > 0:
		f.Interval = buffer.Duration()
	case v.last.Running != match.NoTime && step > 0:
		f.Interval = min(step, 2*v.last.Interval) // a lost frame makes a long step
	default:
		f.Interval = v.last.Interval
	}
	v.last = f
	return f, back
}

// since is how long after the first of its kind a time is.
func since(origin *time.Duration, t time.Duration) time.Duration {
	if *origin == match.NoTime {
		*origin = t
	}
	return t - *origin
}

func (c *combiner) chain(buffer gstc.Buffer) gstc.Flow {
	v, settings, ctx := &c.video, c.Settings(), c.flow()
	if v.failed {
		buffer.Unref()
		return gstc.FlowError
	}
	if v.format == nil {
		buffer.Unref()
		return gstc.FlowNotNegotiated
	}
	frame, back := v.next(buffer, settings.align)
	if back {
		c.lines.rewind()
	}
	m := c.find(ctx, frame, settings)
	if ctx.Err() != nil {
		buffer.Unref()
		return gstc.FlowFlushing
	}
	result, err := m.Result(v.format.Size(), base.Millis(settings.maxAge))
	if err != nil {
		v.complaint.Post(c.Element, fmt.Sprintf("line %d is not used: %v", m.Line.Place, err))
	}
	if m.Line == nil {
		result.Camera = settings.camera
	}
	v.matched = v.matched || m.Own() || m.Rough()
	c.noteLate(frame)
	c.noteRough(m, frame)
	c.Update(func(s *combineSettings) { s.stats.count(result.State) })
	c.remote.show(frame.Running, result, m.Line != nil)
	buffer = buffer.Writable()
	meta.Write(buffer, result, settings.standard)
	c.Src.LeaveRefusedCUDA()
	return c.Src.Push(buffer)
}

// find waits for a frame's line for as long as it can still come in time.
func (c *combiner) find(ctx context.Context, frame match.Frame, settings combineSettings) match.Match {
	v, queue := &c.video, &c.lines.queue
	limited, cancel := ctx, func() {}
	if patience, ok := c.patience(frame, settings); ok {
		limited, cancel = context.WithTimeout(ctx, patience)
	}
	defer cancel()
	m, settled := queue.Find(limited, frame)
	if !settled && c.lines.isFile.Load() {
		m, settled = queue.Find(ctx, frame)
	}
	v.stalled, v.stalledOn = !settled && ctx.Err() == nil, queue.Newest()
	return m
}

// patience is how long a frame may wait, if there is a limit.
func (c *combiner) patience(frame match.Frame, settings combineSettings) (time.Duration, bool) {
	if !c.lines.pad.IsLinked() {
		return 0, true
	}
	if c.upstream.Load() == nil {
		c.learnLatency()
	}
	if l := c.upstream.Load(); l != nil && l.Live {
		latency, now := base.Millis(settings.latency), c.Element.RunningTime()
		if frame.Running != match.NoTime && now != gstc.NoTime {
			return min(frame.Running-now, 0) + l.Min + latency, true
		}
		return c.unlessStalled(latency), true
	}
	return c.unlessStalled(base.Millis(settings.stallTimeout)), settings.stallTimeout > 0
}

// unlessStalled spares frames a wait that has been in vain, until a line comes again.
func (c *combiner) unlessStalled(patience time.Duration) time.Duration {
	if c.video.stalled && c.video.stalledOn == c.lines.queue.Newest() {
		return 0
	}
	return patience
}

// noteLate tells the user once of each stretch of frames that leave before their lines have come.
func (c *combiner) noteLate(frame match.Frame) {
	v, before := &c.video, c.video.lateFor
	if !v.stalled || !c.lines.pad.IsLinked() {
		v.lateFor = 0
		return
	}
	v.lateFor += frame.Interval
	if l := c.upstream.Load(); l != nil && l.Live {
		if before < livePatience && v.lateFor >= livePatience {
			c.Element.Warn(gstc.CauseStream, fmt.Sprintf("for %v no frame's line has come in time: "+
				"the lines have stopped, or latency is too short", livePatience))
		}
	} else if before == 0 {
		v.complaint.Post(c.Element, fmt.Sprintf("the line of frame %d did not come within stall-timeout, so frames leave without "+
			"their own masks; stall-timeout=0 waits for ever", frame.Number))
	}
}

// warnIfUnmatched is for the end of the video.
func (c *combiner) warnIfUnmatched() {
	if v := &c.video; !v.matched && v.last.Number >= 0 && c.lines.queue.Newest() != nil {
		c.Element.Warn(gstc.CauseStream, "no line had the time of any frame: they are of another video, or "+
			"of a live recording that needs align=start")
	}
}

func (c *combiner) noteRough(m match.Match, frame match.Frame) {
	v := &c.video
	if !m.Rough() || v.roughFor >= livePatience {
		return
	}
	if v.roughFor += frame.Interval; v.roughFor >= livePatience {
		c.Element.Warn(gstc.CauseStream, "the video and the lines share no clock, so masks may be a few frames off, and are "+
			"held, not tracked: set add-reference-timestamp-meta=true on rtspsrc or rtpbin")
	}
}

func (s *combineStats) count(state mask.State) {
	switch state {
	case mask.Tracked:
		s.Tracked++
	case mask.Held:
		s.Held++
	default:
		s.Stale++
	}
}
