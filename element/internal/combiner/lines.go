package combiner

import (
	"fmt"
	"sync/atomic"
	"time"

	"masktrack/element/internal/base"
	"masktrack/element/internal/gstc"
	"masktrack/element/internal/lines"
	"masktrack/element/internal/match"
)

// A linesPad reads a combiner's result lines from a stream of bytes.
type linesPad struct {
	element  gstc.Element
	pad      gstc.Pad
	settings func() combineSettings
	queue    match.Queue
	isFile   atomic.Bool // so every line will come, and can be read again

	// These are guarded by the pad's stream lock.
	splitter  lines.Splitter
	segment   gstc.Segment
	live      *bool         // nil until the segment's first buffer
	camera    *string       // nil until the stream's first line
	origin    time.Duration // the first pts
	complaint base.Complaint
}

func (p *linesPad) add(element gstc.Element, settings func() combineSettings) {
	p.element, p.settings, p.pad = element, settings, element.NewPad("lines", "lines")
	p.pad.Handle(gstc.Handlers{Chain: p.chain, Event: p.event, Query: p.query, Activate: p.activate})
	element.AddPad(p.pad)
}

func (p *linesPad) activate(active bool) {
	if active {
		p.splitter.End()
		p.isFile.Store(false)
		p.segment, p.live, p.camera, p.origin = gstc.Segment{}, nil, nil, match.NoTime
	}
	p.queue.Reset(active)
}

func (p *linesPad) query(query gstc.Query) bool {
	return query.Type() != gstc.QueryAllocation && p.pad.ForwardQuery(query)
}

func (p *linesPad) event(event gstc.Event) bool {
	defer event.Unref()
	switch event.Type() {
	case gstc.EventStreamStart:
		p.splitter.End()
		p.camera = nil
		p.queue.SetEnded(false)
	case gstc.EventSegment:
		p.segment, p.live = event.Segment(), nil
		p.isFile.Store(!p.segment.InTime() && p.pad.SeeksInBytes())
	case gstc.EventFlushStart:
		p.queue.Reset(false)
	case gstc.EventFlushStop:
		p.splitter.End()
		p.queue.Reset(true)
	case gstc.EventEOS:
		p.take(p.splitter.End(), match.Stamp{Running: match.NoTime})
		p.warnIfUnused()
		p.queue.SetEnded(true)
	}
	return true
}

func (p *linesPad) chain(buffer gstc.Buffer) gstc.Flow {
	defer buffer.Unref()
	if p.live == nil {
		l, ok := p.pad.PeerLatency()
		p.live = new(l.Live || !ok && p.segment.InTime())
	}
	var found []lines.Line
	if err := buffer.Read(func(data []byte) { found = p.splitter.Feed(data) }); err != nil {
		p.element.Error(gstc.CauseStream, "lines: "+err.Error())
		return gstc.FlowError
	}
	stamp := match.Stamp{Running: match.NoTime}
	if len(found) == 1 { // a buffer's times cannot be those of several frames
		stamp.Running = p.segment.RunningTime(buffer)
		stamp.Sender, _ = buffer.Captured()
	}
	return p.take(found, stamp)
}

func (p *linesPad) take(found []lines.Line, buffer match.Stamp) gstc.Flow {
	for _, text := range found {
		line, err := p.parse(text)
		if err != nil {
			p.complaint.Post(p.element, fmt.Sprintf("line %d is not used: %v", text.Number, err))
		}
		if line == nil {
			continue
		}
		line.Place, line.Live = text.Number, p.live != nil && *p.live
		line.Running, line.Sender = buffer.Running, buffer.Sender
		if !p.queue.Add(line) {
			return gstc.FlowFlushing
		}
	}
	return gstc.FlowOK
}

// parse returns nil for a line that is not the camera's.
func (p *linesPad) parse(text lines.Line) (*match.Line, error) {
	if text.Err != nil {
		return nil, text.Err
	}
	line, err := match.ParseLine(text.Text)
	settings := p.settings()
	if line == nil || settings.camera != "" && line.Camera != settings.camera {
		return nil, err
	}
	if p.camera == nil {
		p.camera = new(line.Camera)
	}
	if line.Camera != *p.camera {
		return nil, fmt.Errorf("it is of camera %.80q, not %.80q; the camera property chooses one", line.Camera, *p.camera)
	}
	if settings.align == alignStart && line.Stream != match.NoTime {
		line.Stream = since(&p.origin, line.Stream)
	}
	return line, nil
}

func (p *linesPad) warnIfUnused() {
	if p.camera != nil {
		return
	}
	text := "the lines ended with no result line"
	if camera := p.settings().camera; camera != "" {
		text += fmt.Sprintf(" of camera %.80q", camera)
	}
	p.element.Warn(gstc.CauseStream, text)
}

// rewind reads a file from its start again.
func (p *linesPad) rewind() {
	if p.isFile.Load() {
		p.pad.PushEvent(gstc.NewRewind())
	}
}

// seekWith takes a seek, has the video carry it out, and passes it on to lines that have a timeline of their own.
func (p *linesPad) seekWith(seek gstc.Event, video func(gstc.Event) bool) bool {
	if p.isFile.Load() {
		return video(seek)
	}
	if seek.Flushes() {
		p.queue.SetSuspect(true) // running time starts again, and the video's may do so first
	}
	ok := video(seek.Ref())
	if ok {
		p.pad.PushEvent(seek)
	} else {
		seek.Unref()
	}
	p.queue.SetSuspect(false)
	return ok
}
