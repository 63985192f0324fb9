package source

import (
	"cmp"
	"sync"
	"sync/atomic"
	"unsafe"

	"masktrack/element/internal/gstc"
	"masktrack/internal/levels"
)

var toneMaps = map[string]func() *levels.ToneMap{"bt2100-hlg": sync.OnceValue(levels.HLG), "bt2100-pq": sync.OnceValue(levels.PQ)}

// A developer makes ordinary video of the two kinds that would look blank or dull if their low bits were just dropped:
// 16-bit grey and HDR. It passes any other.
type developer struct {
	active   atomic.Bool
	wanted   string
	tones    *levels.ToneMap // nil for grey
	from, to *gstc.Format

	stretch   levels.Stretch
	histogram *levels.Histogram
	position  int64
}

// choose is shown the decoder's caps, and returns those that it wants them converted to.
func (d *developer) choose(caps gstc.Event) (wanted string, changed bool) {
	wanted, d.tones = gstc.VideoCaps, nil
	if format, err := caps.AnyFormat(); err == nil && format.IsDeepGrey() {
		wanted = "video/x-raw, format=GRAY16_LE"
	} else if err == nil && format.HDR() != "" {
		wanted, d.tones = "video/x-raw, format=I420_10LE, colorimetry="+format.HDR(), toneMaps[format.HDR()]()
	}
	d.active.Store(wanted != gstc.VideoCaps)
	changed, d.wanted = wanted != cmp.Or(d.wanted, gstc.VideoCaps), wanted
	return wanted, changed
}

// announce trades the caps of what it is given for those of what it gives.
func (d *developer) announce(caps gstc.Event) gstc.Event {
	var err error
	if d.from, err = caps.AnyFormat(); err != nil || !d.active.Load() {
		d.to = nil
		return caps
	}
	caps.Unref()
	if d.tones != nil {
		d.to = d.from.Recast("I420", "bt709", d.from.Size())
	} else {
		d.to = d.from.Recast("GRAY8", "", d.from.Size())
	}
	return d.to.CapsEvent()
}

// develop trades a frame for another.
func (d *developer) develop(frame gstc.Buffer) (gstc.Buffer, error) {
	if d.to == nil {
		return frame, nil
	}
	defer frame.Unref()
	if d.position++; frame.PTS() != gstc.NoTime {
		d.position = int64(frame.PTS())
	}
	developed := d.to.NewFrame()
	developed.CopyTimes(frame)
	developed.CopyDiscont(frame)
	err := d.from.Planes(frame, false, func(in []gstc.Plane) {
		_ = d.to.Planes(developed, true, func(out []gstc.Plane) { // which was made for that format
			if d.tones == nil {
				d.stretchGrey(out[0], wide(in[0]))
				return
			}
			size := d.from.Size()
			d.tones.Apply([3]levels.Plane[uint8]{levels.Plane[uint8](out[0]), levels.Plane[uint8](out[1]), levels.Plane[uint8](out[2])},
				[3]levels.Plane[uint16]{wide(in[0]), wide(in[1]), wide(in[2])}, size.X, size.Y)
		})
	})
	if err != nil {
		developed.Unref()
	}
	return developed, err
}

func wide(p gstc.Plane) levels.Plane[uint16] {
	return levels.Plane[uint16]{Pix: unsafe.Slice((*uint16)(unsafe.Pointer(&p.Pix[0])), len(p.Pix)/2), Stride: p.Stride / 2}
}

func (d *developer) stretchGrey(out gstc.Plane, in levels.Plane[uint16]) {
	if d.histogram == nil {
		d.histogram = new(levels.Histogram)
	}
	clear(d.histogram[:])
	size := d.from.Size()
	for y := range size.Y {
		for _, sample := range in.Pix[y*in.Stride:][:size.X] {
			d.histogram[sample]++
		}
	}
	window := d.stretch.Window(d.position, d.histogram)
	for y := range size.Y {
		for x, sample := range in.Pix[y*in.Stride:][:size.X] {
			out.Pix[y*out.Stride+x] = window.Level(sample)
		}
	}
}
