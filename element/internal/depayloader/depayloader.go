// Package depayloader is the rtpmaskdepay element, which takes messages out of RTP packets.
package depayloader

import (
	"time"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"

	"masktrack/element/internal/base"
	"masktrack/element/internal/caps"
	"masktrack/element/internal/gstc"
	"masktrack/element/internal/payload"
)

// A depayloader is the rtpmaskdepay element. Its fields are guarded by the sink pad's stream lock.
type depayloader struct {
	format    *payload.Format
	joiner    *payload.Joiner // nil until a stream's first packet
	complaint base.Complaint

	// Of packets that share a reference timestamp, the base class lets only the first keep it.
	captured    time.Time
	capturedPTS time.Duration
}

// Register adds the element to a plugin.
func Register(plugin *gst.Plugin) bool {
	return base.Factory{
		Name: "rtpmaskdepay", TypeName: "GstRtpMaskDepay", Impl: &depayloader{}, Rank: gst.RankSecondary, Parent: gstc.ExtendsDepayloader,
	}.Register(plugin)
}

// New implements glib.GoObjectSubclass.
func (*depayloader) New() glib.GoObjectSubclass { return new(depayloader) }

// ClassInit implements glib.GoObjectSubclass.
func (*depayloader) ClassInit(class *glib.ObjectClass) {
	gst.ToElementClass(class).SetMetadata("RTP mask depayloader", "Codec/Depayloader/Network/RTP",
		"Takes result lines, commands or ONVIF metadata out of RTP packets", base.Author)
	base.AddFilterTemplates(class, caps.RTP, caps.Messages)
}

// Constructed implements glib.GoObject.
func (*depayloader) Constructed(object *glib.Object) {
	gstc.Depayloader{Element: gstc.ElementOf(object)}.TakeAnyOrder()
}

// SetEncoding implements gstc.DepayloaderImpl.
func (d *depayloader) SetEncoding(parent gstc.Depayloader, name string) bool {
	format, mediaType := payload.Lines, caps.JSON
	if name == payload.ONVIF.Encoding {
		format, mediaType = payload.ONVIF, caps.Scene
	}
	if format != d.format {
		*d = depayloader{format: format}
	}
	return parent.SetCaps(mediaType)
}

// Notice implements gstc.DepayloaderImpl.
func (d *depayloader) Notice(event gstc.Event) {
	if t := event.Type(); t == gstc.EventStreamStart || t == gstc.EventFlushStop {
		*d = depayloader{format: d.format}
	}
}

// Depayload implements gstc.DepayloaderImpl.
func (d *depayloader) Depayload(parent gstc.Depayloader, packet gstc.Buffer) gstc.Buffer {
	if d.joiner == nil {
		d.joiner = d.format.NewJoiner()
	}
	if t, ok := packet.Captured(); ok || packet.PTS() != d.capturedPTS {
		d.captured, d.capturedPTS = t, packet.PTS()
	}
	var message []byte
	var refusal error
	if err := packet.Read(func(data []byte) { message, refusal = d.joiner.Add(data) }); err != nil {
		refusal = err
	}
	if refusal != nil {
		d.complaint.Post(parent.Element, "dropped: "+refusal.Error())
	}
	if message == nil {
		return gstc.Buffer{}
	}
	if d.format == payload.Lines {
		message = append(message, '\n')
	}
	out := gstc.NewBuffer(message)
	if !d.captured.IsZero() {
		out.SetCaptured(d.captured)
	}
	return out
}
