// Package payloader is the rtpmaskpay element, which puts messages into RTP packets.
package payloader

import (
	"fmt"
	"slices"
	"time"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"

	"masktrack/element/internal/base"
	"masktrack/element/internal/caps"
	"masktrack/element/internal/gstc"
	"masktrack/element/internal/lines"
	"masktrack/element/internal/match"
	"masktrack/element/internal/payload"
)

// A payloader is the rtpmaskpay element. Its fields are guarded by the sink pad's stream lock.
type payloader struct {
	format   *payload.Format
	splitter lines.Splitter
	untimed  bool // the stream is plain bytes
}

// Register adds the element to a plugin.
func Register(plugin *gst.Plugin) bool {
	return base.Factory{
		Name: "rtpmaskpay", TypeName: "GstRtpMaskPay", Impl: &payloader{}, Rank: gst.RankSecondary, Parent: gstc.ExtendsPayloader,
	}.Register(plugin)
}

// New implements glib.GoObjectSubclass.
func (*payloader) New() glib.GoObjectSubclass { return new(payloader) }

// ClassInit implements glib.GoObjectSubclass.
func (*payloader) ClassInit(class *glib.ObjectClass) {
	gst.ToElementClass(class).SetMetadata("RTP mask payloader", "Codec/Payloader/Network/RTP",
		"Puts result lines, commands or ONVIF metadata into RTP packets", base.Author)
	base.AddFilterTemplates(class, caps.Messages, caps.RTP+", payload=[96, 127]")
}

// SetMedia implements gstc.PayloaderImpl.
func (p *payloader) SetMedia(parent gstc.Payloader, mediaType string) bool {
	if p.format = payload.Lines; mediaType == caps.Scene {
		p.format = payload.ONVIF
	}
	return parent.SetEncoding(p.format.Encoding, payload.ClockRate)
}

// Notice implements gstc.PayloaderImpl.
func (p *payloader) Notice(parent gstc.Payloader, event gstc.Event) {
	switch event.Type() {
	case gstc.EventSegment:
		p.untimed = !event.Segment().InTime()
	case gstc.EventEOS:
		p.sendLines(parent, p.splitter.End(), gstc.NoTime)
	case gstc.EventStreamStart, gstc.EventFlushStop:
		p.splitter.End()
	}
}

// Payload implements gstc.PayloaderImpl.
func (p *payloader) Payload(parent gstc.Payloader, buffer gstc.Buffer) gstc.Flow {
	var data []byte
	if err := buffer.Read(func(lent []byte) { data = slices.Clone(lent) }); err != nil {
		parent.Error(gstc.CauseStream, err.Error())
		return gstc.FlowError
	}
	if p.format == payload.ONVIF {
		return p.send(parent, "a document", data, buffer.PTS())
	}
	return p.sendLines(parent, p.splitter.Feed(data), buffer.PTS())
}

func (p *payloader) sendLines(parent gstc.Payloader, found []lines.Line, pts time.Duration) gstc.Flow {
	for _, line := range found {
		name := fmt.Sprint("line ", line.Number)
		if line.Err != nil {
			warnUnsent(parent, name, line.Err)
			continue
		}
		if p.untimed {
			pts = ownTime(line.Text)
		}
		if flow := p.send(parent, name, line.Text, pts); flow != gstc.FlowOK {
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

func (p *payloader) send(parent gstc.Payloader, name string, message []byte, pts time.Duration) gstc.Flow {
	packets, err := p.format.Packets(message, parent.MTU())
	if err != nil {
		warnUnsent(parent, name, err)
	}
	return parent.Push(packets, pts)
}

func warnUnsent(parent gstc.Payloader, name string, cause error) {
	parent.Warn(gstc.CauseStream, fmt.Sprintf("%s is not sent: %v", name, cause))
}
