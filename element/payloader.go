package element

import (
	"fmt"
	"slices"
	"time"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"

	"masktrack/element/internal/gstc"
	"masktrack/element/internal/lines"
	"masktrack/element/internal/match"
	"masktrack/element/internal/payload"
)

// What the payloader and the depayloader have on each side. Lines come first, and so are the default.
var (
	messageCaps = jsonCaps + "; " + sceneCaps
	rtpCaps     = fmt.Sprintf("application/x-rtp, media=application, clock-rate=%d, encoding-name={%s, %s}",
		payload.ClockRate, payload.Lines.Encoding, payload.ONVIF.Encoding)
)

// A payloader is the rtpmaskpay element. Its fields are guarded by the sink pad's stream lock.
type payloader struct {
	format   *payload.Format
	splitter lines.Splitter
	untimed  bool // the stream is plain bytes
}

// New implements glib.GoObjectSubclass.
func (*payloader) New() glib.GoObjectSubclass { return new(payloader) }

// ClassInit implements glib.GoObjectSubclass.
func (*payloader) ClassInit(class *glib.ObjectClass) {
	gst.ToElementClass(class).SetMetadata("RTP mask payloader", "Codec/Payloader/Network/RTP",
		"Puts result lines, commands or ONVIF metadata into RTP packets", author)
	addFilterTemplates(class, messageCaps, rtpCaps+", payload=[96, 127]")
}

// SetMedia implements gstc.PayloaderImpl.
func (p *payloader) SetMedia(base gstc.Payloader, mediaType string) bool {
	if p.format = payload.Lines; mediaType == sceneCaps {
		p.format = payload.ONVIF
	}
	return base.SetEncoding(p.format.Encoding, payload.ClockRate)
}

// Notice implements gstc.PayloaderImpl.
func (p *payloader) Notice(base gstc.Payloader, event gstc.Event) {
	switch event.Type() {
	case gstc.EventSegment:
		p.untimed = !event.Segment().InTime()
	case gstc.EventEOS:
		p.sendLines(base, p.splitter.End(), gstc.NoTime)
	case gstc.EventStreamStart, gstc.EventFlushStop:
		p.splitter.End()
	}
}

// Payload implements gstc.PayloaderImpl.
func (p *payloader) Payload(base gstc.Payloader, buffer gstc.Buffer) gstc.Flow {
	var data []byte
	if err := buffer.Read(func(lent []byte) { data = slices.Clone(lent) }); err != nil {
		base.Error(gstc.CauseStream, err.Error())
		return gstc.FlowError
	}
	if p.format == payload.ONVIF {
		return p.send(base, "a document", data, buffer.PTS())
	}
	return p.sendLines(base, p.splitter.Feed(data), buffer.PTS())
}

func (p *payloader) sendLines(base gstc.Payloader, found []lines.Line, pts time.Duration) gstc.Flow {
	for _, line := range found {
		name := fmt.Sprint("line ", line.Number)
		if line.Err != nil {
			warnUnsent(base, name, line.Err)
			continue
		}
		if p.untimed {
			pts = ownTime(line.Text)
		}
		if flow := p.send(base, name, line.Text, pts); flow != gstc.FlowOK {
			return flow
		}
	}
	return gstc.FlowOK
}

// ownTime is the pts in a result line, so that a file of them plays at its own speed.
func ownTime(text []byte) time.Duration {
	if line, _ := match.ParseLine(text); line != nil {
		return line.Stream
	}
	return gstc.NoTime
}

func (p *payloader) send(base gstc.Payloader, name string, message []byte, pts time.Duration) gstc.Flow {
	packets, err := p.format.Packets(message, base.MTU())
	if err != nil {
		warnUnsent(base, name, err)
	}
	return base.Push(packets, pts)
}

func warnUnsent(base gstc.Payloader, name string, cause error) {
	base.Warn(gstc.CauseStream, fmt.Sprintf("%s is not sent: %v", name, cause))
}
