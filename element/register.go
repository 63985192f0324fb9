// Package element is the masktrack GStreamer plugin: the element masktrack, and those that draw, encode and carry its masks.
//
// Programs in other languages load it as libgstmasktrack.so. A Go program must not, since a process has room for
// only one Go runtime: it calls Register instead.
package element

import (
	"errors"
	"sync"
	"unsafe"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"

	"masktrack/element/internal/gstc"
	"masktrack/element/internal/meta"
	"masktrack/internal/version"
)

const (
	author   = "The masktrack authors"
	jsonCaps = "application/x-masktrack-json"
)

// Register builds the plugin into this process. Call it straight after initializing GStreamer, before making any
// element; it initializes GStreamer itself if need be. Later calls do nothing.
func Register() error { return registerStatic() }

// PluginDesc returns the plugin's GstPluginDesc, for the entry point of a shared library.
func PluginDesc() unsafe.Pointer { return plugin().Pointer() }

var registerStatic = sync.OnceValue(func() error {
	if !plugin().RegisterStatic() {
		return errors.New("cannot register the masktrack plugin with GStreamer; GST_DEBUG=2 shows why")
	}
	return nil
})

var plugin = sync.OnceValue(func() gstc.Plugin {
	return gstc.NewPlugin(gstc.PluginInfo{
		Name:        "masktrack",
		Description: "Tracks the outlines of objects on many cameras with SAM 2.1",
		Version:     version.Number,
		License:     "Apache 2.0",
		Origin:      "Unknown package origin",
	}, registerElements)
})

// sinkPadType is registered ahead of the class that uses it: go-glib deadlocks on registering a type in ClassInit.
var sinkPadType glib.Type

var registerTypes = sync.OnceFunc(func() {
	gstc.RegisterLog()
	meta.Register()
	sinkPadType = glib.RegisterGoType("GstMaskTrackPad", &sinkPad{}, gstc.ExtendsPad)
	glib.RegisterGoType("GstMaskTrack", &tracker{}, gst.ExtendsElement, gst.InterfaceChildProxy)
	glib.RegisterGoType("GstMaskOverlay", &painter{}, gst.ExtendsElement)
	glib.RegisterGoType("GstMaskMatte", &matteMaker{}, gst.ExtendsElement)
	glib.RegisterGoType("GstMaskEnc", &encoder{}, gst.ExtendsElement)
	glib.RegisterGoType("GstMaskCombine", &combiner{}, gst.ExtendsElement)
	glib.RegisterGoType("GstRtpMaskPay", &payloader{}, gstc.ExtendsPayloader)
	glib.RegisterGoType("GstRtpMaskDepay", &depayloader{}, gstc.ExtendsDepayloader)
})

func registerElements(p *gst.Plugin) bool {
	registerTypes()
	return gst.RegisterElement(p, "masktrack", gst.RankNone, &tracker{}, gst.ExtendsElement) &&
		gst.RegisterElement(p, "maskoverlay", gst.RankNone, &painter{}, gst.ExtendsElement) &&
		gst.RegisterElement(p, "maskmatte", gst.RankNone, &matteMaker{}, gst.ExtendsElement) &&
		gst.RegisterElement(p, "maskenc", gst.RankNone, &encoder{}, gst.ExtendsElement) &&
		gst.RegisterElement(p, "maskcombine", gst.RankNone, &combiner{}, gst.ExtendsElement) &&
		gst.RegisterElement(p, "rtpmaskpay", gst.RankSecondary, &payloader{}, gstc.ExtendsPayloader) &&
		gst.RegisterElement(p, "rtpmaskdepay", gst.RankSecondary, &depayloader{}, gstc.ExtendsDepayloader)
}
