package tracker

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"

	"masktrack/element/internal/gstc"
)

// The names of the masktrack element's pad templates.
const (
	sinkTemplate = "sink_%u"
	srcTemplate  = "src_%u"
	controlName  = "control"
	eventsName   = "events"
)

// RequestNewPad implements gst.ElementImpl. A request for either of a camera's pads makes both.
func (t *tracker) RequestNewPad(_ *gst.Element, template *gst.PadTemplate, name string, _ *gst.Caps) *gst.Pad {
	defer t.element.Recover()
	var pad gstc.Pad
	switch template.Name() {
	case controlName:
		pad = t.addControl()
	case eventsName:
		pad = t.addEvents()
	case sinkTemplate:
		if c := t.addCamera(sinkTemplate, name); c != nil {
			pad = c.sink
		}
	case srcTemplate:
		if c := t.addCamera(srcTemplate, name); c != nil {
			pad = c.src
		}
	}
	if pad == (gstc.Pad{}) {
		return nil
	}
	return pad.Wrapper()
}

// ReleasePad implements gst.ElementImpl. Releasing either of a camera's pads removes both.
func (t *tracker) ReleasePad(_ *gst.Element, wrapper *gst.Pad) {
	defer t.element.Recover()
	pad := gstc.PadOf(wrapper)
	if c := t.takeCamera(pad); c != nil {
		t.removeCamera(c)
	} else if t.takeControl(pad) || t.takeEvents(pad) {
		t.element.RemovePad(pad)
	}
}

// addCamera returns nil if the name is malformed or taken.
func (t *tracker) addCamera(template, name string) *camera {
	c := t.placeCamera(template, name)
	if c == nil {
		return nil
	}
	t.element.AddPad(c.src)
	t.element.AddPad(c.sink)
	t.element.ChildAdded(c.sink)
	t.followCameras()
	return c
}

func (t *tracker) placeCamera(template, name string) *camera {
	t.padsMu.Lock()
	defer t.padsMu.Unlock()
	var number uint32
	if name == "" || name == template {
		for t.numbers[number] {
			number++
		}
	} else {
		n, err := strconv.ParseUint(strings.TrimPrefix(name, strings.TrimSuffix(template, "%u")), 10, 32)
		if number = uint32(n); err != nil || t.numbers[number] {
			return nil
		}
	}
	settings, ok := t.kept[number]
	if !ok {
		settings = defaultPadSettings
		settings.Name = fmt.Sprint(number)
	}
	delete(t.kept, number)
	t.numbers[number] = true
	c := newCamera(t, number, settings)
	t.cameras = append(t.cameras, c)
	return c
}

// takeCamera unlists the camera that has a pad. When upstream links late, gst-launch requests a pad, sets its
// properties, releases it and requests it again, so the settings of a pad that was never used are kept.
func (t *tracker) takeCamera(pad gstc.Pad) *camera {
	t.padsMu.Lock()
	defer t.padsMu.Unlock()
	i := slices.IndexFunc(t.cameras, func(c *camera) bool { return c.sink == pad || c.src == pad })
	if i < 0 {
		return nil
	}
	c := t.cameras[i]
	t.cameras = slices.Delete(t.cameras, i, i+1)
	if !c.carried.Load() {
		t.kept[c.number] = c.properties.Settings()
	}
	return c
}

func (t *tracker) removeCamera(c *camera) {
	t.element.ChildRemoved(c.sink)
	t.element.RemovePad(c.sink) // first, so that no thread is inside it when the source pad goes
	t.element.RemovePad(c.src)
	refusals := c.place.Remove()
	t.padsMu.Lock()
	delete(t.numbers, c.number)
	t.padsMu.Unlock()
	t.announce(refusals)
	t.followCameras()
}

func (t *tracker) cameraList() []*camera {
	t.padsMu.Lock()
	defer t.padsMu.Unlock()
	return slices.Clone(t.cameras)
}

// GetChildrenCount implements gst.ChildProxyImpl. The children are the cameras' sink pads.
func (t *tracker) GetChildrenCount(*gst.ChildProxy) uint { return uint(len(t.cameraList())) }

// GetChildByIndex implements gst.ChildProxyImpl, which hands out a new reference.
func (t *tracker) GetChildByIndex(_ *gst.ChildProxy, index uint) *glib.Object {
	t.padsMu.Lock()
	defer t.padsMu.Unlock()
	if index >= uint(len(t.cameras)) {
		return nil
	}
	pad := t.cameras[index].sink
	pad.Ref()
	return pad.Wrapper().GObject()
}
