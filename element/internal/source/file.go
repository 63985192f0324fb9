package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"masktrack/element/internal/base"
	"masktrack/element/internal/gstc"
	"masktrack/internal/container"
)

// A file is read once, as fast as downstream takes it, and can seek.
type file struct {
	path, name string
	facts      container.Facts
	timeout    time.Duration
	out        *outlet
	decoder    *decoder
	upstream   upstream
	audit      audit

	segment  gstc.Segment // of the decoded frames
	bounded  atomic.Bool  // the latest seek has said where to stop
	overhang atomic.Bool  // an edit list begins in the middle of a frame
}

// turns are videoflip's names for the orientations.
var turns = map[string]string{
	"rotate-90": "90r", "rotate-180": "180", "rotate-270": "90l",
	"flip-rotate-0": "horiz", "flip-rotate-90": "ul-lr", "flip-rotate-180": "vert", "flip-rotate-270": "ur-ll",
}

func openFile(path string, s settings, out *outlet) (*file, error) {
	f := &file{path: path, name: nameOf(path), timeout: cmp.Or(base.Millis(s.timeout), time.Minute), out: out}
	var err error
	if f.facts, err = container.Inspect(path); err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	f.audit.Facts = f.facts
	return f, nil
}

// nameOf is how to speak of a file, also of one that was handed over by its descriptor.
func nameOf(path string) string {
	if target, err := os.Readlink(path); err == nil && strings.HasPrefix(path, "/dev/fd/") {
		path = target
	}
	if strings.ContainsFunc(path, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		return strconv.QuoteToGraphic(path)
	}
	return path
}

func (f *file) run(ctx context.Context) {
	d, err := newDecoder("filesrc name=origin", f.out, f, false)
	if err == nil {
		defer d.close()
		f.decoder = d
		f.prepare(d)
		f.upstream.set(d.inlet)
		defer f.upstream.set(gstc.Pad{})
		d.play()
		err = d.await(ctx, f.timeout)
	}
	switch {
	case ctx.Err() != nil:
		return
	case errors.Is(err, errSilent):
		err = fmt.Errorf("GStreamer has given neither a frame nor the end for %v: convert the file to MP4", f.timeout)
	case f.facts.Missing > 0:
		err = fmt.Errorf("%w; %w", err, cutShort(f.facts.Missing))
	}
	early := !f.out.playing.Load()
	f.out.element.ErrorAbout(gstc.CauseStream, f.name, err.Error())
	f.out.requestEnd()
	// gst-launch-1.0 misses an error that comes before its main loop runs, and might then wait for ever.
	for wait := time.Second; early && ctx.Err() == nil; wait *= 2 {
		select {
		case <-ctx.Done():
		case <-time.After(wait):
			early = !f.out.playing.Load()
			f.out.element.ErrorAbout(gstc.CauseStream, f.name, err.Error())
		}
	}
	<-ctx.Done()
}

func (f *file) prepare(d *decoder) {
	origin := d.Child("origin")
	origin.Set("location", f.path)
	if turn := turns[f.facts.Orientation]; turn != "" { // qtdemux knows only some, and tells after the first caps
		d.needTurning()
		d.Child("turn").Set("video-direction", turn)
	}
	if at := f.facts.DurationAt; f.facts.Duration > 0 {
		// qtdemux holds the movie's length against times that include a clip's hidden lead-in, and so stops early. It also
		// skips a video that is much shorter than its sound. With no length, it does neither.
		origin.Pad("src").WatchBuffers(func(b gstc.Buffer) gstc.Buffer { return b.Blanked(at[0], at[1]) })
	}
	var taken atomic.Bool
	d.On("deep-element-added", func(a gstc.Arguments) {
		if decoder := a.Element(1); decoder.Factory().Name() == "pngdec" {
			decoder.Pad("src").WatchEvents(func(e gstc.Event) gstc.Event {
				if e.Type() == gstc.EventCaps && e.Caps().Text("format") == "ARGB64" {
					d.giveUp(errors.New("GStreamer mixes up the colours of a PNG in 16-bit colour: convert it to 8 bits"))
				}
				return e
			})
		}
		if demuxer := a.Element(1); demuxer.Factory().Is("Demux") {
			// decodebin swallows an error that comes just as a demuxer starts, and then waits for ever. That of a playlist's
			// is its own business: it has another to try.
			if !demuxer.Factory().Is("Adaptive") {
				d.HearDirectly(demuxer)
			}
			f.audit.meet(demuxer.Factory().Name())
			demuxer.On("pad-added", func(a gstc.Arguments) {
				pad := a.Pad(0)
				f.watch(pad, strings.HasPrefix(pad.Name(), "video") && !taken.Swap(true))
			})
		}
	})
}

// watch shows one of a demuxer's streams to the audit, and mends the video.
func (f *file) watch(pad gstc.Pad, video bool) {
	var segment gstc.Segment
	var raw *gstc.Format
	pad.WatchEvents(func(e gstc.Event) gstc.Event {
		switch e.Type() {
		case gstc.EventSegment:
			if video && f.facts.Unedited && !f.bounded.Load() { // with B-frames, the last ones lie past the track's length
				e = e.Endless()
			}
			segment = e.Segment()
		case gstc.EventCaps:
			if raw = nil; video && e.Caps().MediaType() == "video/x-raw" {
				raw, _ = e.AnyFormat()
			}
		}
		return e
	})
	pad.WatchBuffers(func(b gstc.Buffer) gstc.Buffer {
		f.decoder.signs.Add(1)
		at := segment.ShownAt(b)
		f.audit.reach(max(at, b.PTS()), b.Duration()) // a stated length may count from 0, though the first frame is later
		if !video {
			return b
		}
		if f.facts.Duration > 0 && segment.Overhang(b) > time.Millisecond {
			f.overhang.Store(true)
		}
		p := packet{at: at, size: b.Size()}
		if raw != nil {
			b = raw.WithPalette(b, f.facts.Palette) // which avidemux leaves out if the rows go downwards
			b = raw.Repack(b)
			p.spoilt = b == gstc.Buffer{}
		} else {
			_ = b.Read(func(data []byte) { p.spoilt = isZeros(data) })
		}
		f.audit.expect(p, pad.StreamID)
		return b
	})
}

func (f *file) frame(b gstc.Buffer) gstc.Flow {
	if f.decoder.givenUp.Load() {
		b.Unref()
		return gstc.FlowFlushing
	}
	at := f.segment.RunningTime(b)
	if at == 0 && f.audit.seeking.Load() == 0 && f.overhang.Load() { // it belongs to what was cut off
		b.Unref()
		return gstc.FlowOK
	}
	f.audit.see(at, b.Duration())
	return f.out.push(b)
}

func (f *file) pass(event gstc.Event) bool {
	switch event.Type() {
	case gstc.EventSegment:
		f.segment = event.Segment()
	case gstc.EventEOS:
		f.conclude()
		if f.decoder.givenUp.Load() { // the error must come first
			event.Unref()
			return true
		}
	}
	return f.out.send(event)
}

// conclude says what is wrong with a file that has been read to its end. Damage has a cause of its own, by which an
// application knows that it gets all the frames that there are, and may still seek.
func (f *file) conclude() {
	if f.out.ending.Load() || f.decoder.givenUp.Load() {
		return
	}
	notes, err := f.audit.conclude(cmp.Or(f.facts.Duration, f.decoder.inlet.PeerDuration()), f.decoder.linked.Load())
	for _, note := range notes {
		f.out.element.WarnAbout(gstc.CauseDamaged, f.name, note)
	}
	if _, damaged := errors.AsType[damage](err); damaged {
		f.out.element.ErrorAbout(gstc.CauseDamaged, f.name, err.Error())
	} else if err != nil {
		f.decoder.giveUp(err)
	}
}

// fail lets the frames before known damage come out first. The audit then reports it.
func (f *file) fail(failure gstc.Failure) {
	if err := explain(failure); !f.audit.excuses(err) {
		f.decoder.giveUp(err)
	}
}

func (f *file) query(query gstc.Query) bool {
	switch {
	case query.Type() == gstc.QueryLatency:
		query.SetLatency(gstc.Latency{Max: gstc.NoTime})
		return true
	case query.Type() == gstc.QueryDuration && f.facts.Duration > 0:
		return query.AnswerDuration(f.facts.Duration)
	}
	return f.upstream.ask(query)
}

func (f *file) event(event gstc.Event) bool {
	if event.Type() != gstc.EventSeek {
		return f.upstream.tell(event)
	}
	f.bounded.Store(event.HasStop())
	f.audit.seeking.Add(1)
	moved := f.upstream.tell(event)
	if !moved {
		f.audit.seeking.Add(-1)
	}
	return moved
}
