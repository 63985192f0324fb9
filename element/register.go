// Package element is the masktrack GStreamer plugin: the element masktrack, those that read and write its video, and those
// that count, draw, encode and carry its masks.
//
// Programs in other languages load it as libgstmasktrack.so. A Go program must not, since a process has room for
// only one Go runtime: it calls Register instead.
package element

import (
	"errors"
	"sync"
	"unsafe"

	"github.com/go-gst/go-gst/gst"

	"masktrack/element/internal/combiner"
	"masktrack/element/internal/counter"
	"masktrack/element/internal/depayloader"
	"masktrack/element/internal/encoder"
	"masktrack/element/internal/gstc"
	"masktrack/element/internal/matte"
	"masktrack/element/internal/meta"
	"masktrack/element/internal/painter"
	"masktrack/element/internal/payloader"
	"masktrack/element/internal/recorder"
	"masktrack/element/internal/source"
	"masktrack/element/internal/tracker"
	"masktrack/internal/version"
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

var registerShared = sync.OnceFunc(func() {
	gstc.RegisterLog()
	meta.Register()
})

func registerElements(p *gst.Plugin) bool {
	registerShared()
	for _, register := range []func(*gst.Plugin) bool{
		source.Register,
		tracker.Register,
		counter.Register,
		painter.Register,
		matte.Register,
		encoder.Register,
		recorder.Register,
		combiner.Register,
		payloader.Register,
		depayloader.Register,
	} {
		if !register(p) {
			return false
		}
	}
	return true
}
