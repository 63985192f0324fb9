package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"strings"
	"unsafe"

	"github.com/go-gst/go-gst/gst"

	"masktrack/element"
)

// A camera is a source, a pair of masktrack's pads, and a sink.
type camera struct {
	source, sink *gst.Element
	pad          *gst.Pad
}

func (r *rig) add(name, seed, description string) error {
	source, err := gst.NewBinFromString(description+" ! identity name=out", false)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	out, err := source.GetElementByName("out")
	if err != nil {
		return err
	}
	source.AddPad(gst.NewGhostPad("src", out.GetStaticPad("src")).Pad)
	sink, err := gst.NewElement("fakesink")
	if err != nil {
		return err
	}

	// Neither end may make the pipeline, and so the other cameras, wait for this one's first frame.
	source.SetArg("async-handling", "true")
	sink.SetArg("async", "false")
	if err := r.pipeline.AddMany(source.Element, sink); err != nil {
		return err
	}

	// Requesting sink_N makes src_N too.
	pad := r.tracker.GetRequestPad("sink_%u")
	src := r.tracker.GetStaticPad(strings.Replace(pad.GetName(), "sink", "src", 1))
	pad.SetArg("camera", name)
	pad.SetArg("seeds", seed)
	src.AddProbe(gst.PadProbeTypeBuffer, printObjects)

	src.Link(sink.GetStaticPad("sink"))
	source.GetStaticPad("src").Link(pad)
	sink.SyncStateWithParent()
	source.SyncStateWithParent()
	r.cameras[name] = &camera{source.Element, sink, pad}
	return nil
}

func (r *rig) remove(name string) error {
	c := r.cameras[name]
	delete(r.cameras, name)
	c.pad.SendEvent(gst.NewFlushStartEvent()) // frees a source that is waiting for the model
	err := c.source.SetState(gst.StateNull)
	r.tracker.ReleaseRequestPad(c.pad)
	return errors.Join(err, c.sink.SetState(gst.StateNull), r.pipeline.RemoveMany(c.source, c.sink))
}

// printObjects is a probe, which only borrows its buffer. go-gst would hold one from an appsink until the next garbage
// collection, and so starve the decoder's pool.
func printObjects(_ *gst.Pad, info *gst.PadProbeInfo) gst.PadProbeReturn {
	result, err := element.ReadMeta(unsafe.Pointer(info.GetBuffer().Instance()))
	if err != nil {
		log.Print(err)
	}
	for _, o := range result.Objects {
		if m := o.Mask; m != nil {
			fmt.Println(result.Camera, result.Number, o.Name, m.Box.Min.X, m.Box.Min.Y, m.Box.Max.X, m.Box.Max.Y,
				bytes.Count(m.Pix, []byte{255}))
		}
	}
	return gst.PadProbeOK
}
