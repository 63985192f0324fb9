// Package base is what every element is built from: its registration, its settings, and a filter's pair of pads.
package base

import (
	"time"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"
)

// Author is that of every element.
const Author = "The masktrack authors"

// Day is the upper limit of most properties that are in milliseconds.
const Day = 24 * 60 * 60 * 1000

// Millis is the value of such a property.
func Millis(n int) time.Duration { return time.Duration(n) * time.Millisecond }

// A Factory describes an element to GStreamer.
type Factory struct {
	Name, TypeName string // as in maskenc and GstMaskEnc
	Rank           gst.Rank
	Impl           glib.GoObjectSubclass
	Parent         glib.Extendable
	Interfaces     []glib.Interface
}

// Register adds the element to a plugin.
func (f Factory) Register(plugin *gst.Plugin) bool {
	glib.RegisterGoType(f.TypeName, f.Impl, f.Parent, f.Interfaces...) // or go-gst would name the type after the element
	return gst.RegisterElement(plugin, f.Name, f.Rank, f.Impl, f.Parent)
}
