package runner

import (
	"errors"
	"image"
	"math"
	"slices"
	"unsafe"

	"github.com/x448/float16"

	"masktrack/engine/internal/bank"
	"masktrack/engine/internal/device"
	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/sam2"
	"masktrack/engine/internal/search"
)

// A Trace is one frame's memory and pointer, outside the bank and in no device's precision.
type Trace struct {
	Frame  image.Point
	Region image.Rectangle
	Grid   sam2.Grid
	Scales []float32 // for each channel of the memory, and last for the pointer
	Values []byte    // signed: the memory's rows, and then the pointer's
}

// A Place is where a Trace lies in the bank.
type Place struct {
	bank.Entries
	View search.View
}

// ErrMisfit is the error for traces that the bank cannot hold.
var ErrMisfit = errors.New("the traces are damaged, or of a larger input size")

// Essentials lists what an object is best known by: its last prompt, and then its newest frame if that is another.
func (o *Object) Essentials() (places []Place) {
	for _, e := range o.bank.Essentials() {
		places = append(places, Place{e, *o.memory(e.Memory)})
	}
	return places
}

// Export copies places of the bank to the host.
func (r *Runner) Export(places []Place) (traces []Trace, err error) {
	for _, p := range places {
		host, err := r.carry(p, nil)
		if err != nil {
			return nil, err
		}
		t, values := Trace{Frame: p.View.Frame, Region: p.View.Region, Grid: p.View.Grid}, r.widen(host)
		if err := r.checkFinite(values); err != nil {
			return nil, err
		}
		t.Scales, t.Values = make([]float32, r.model.Config.MemoryChannels+1), make([]byte, len(values))
		for i, x := range values {
			scale := r.scaleOf(t, i)
			*scale = max(*scale, x/math.MaxInt8, -x/math.MaxInt8, 1e-9)
		}
		for i, x := range values {
			t.Values[i] = byte(int8(math.Round(float64(x / *r.scaleOf(t, i)))))
		}
		traces = append(traces, t)
	}
	return traces, nil
}

// Import starts a slot's bank afresh from what Export has given, here or on another device.
func (r *Runner) Import(slot int, traces []Trace) (Object, error) {
	o := Object{Slot: slot, bank: r.layout.Start(slot), views: make([]search.View, r.model.Config.Memories+1)}
	if len(traces) == 0 || slices.ContainsFunc(traces, r.misfits) {
		return o, ErrMisfit
	}
	for n, t := range traces {
		p := Place{r.layout.Seed(slot), search.View{Frame: t.Frame, Region: t.Region, Grid: t.Grid}}
		if n > 0 {
			p.Entries = o.bank.Next()
			o.bank.Keep(-1)
		}
		*o.memory(p.Memory) = p.View
		values := make([]float32, len(t.Values))
		for i, x := range t.Values {
			values[i] = float32(int8(x)) * *r.scaleOf(t, i)
		}
		if _, err := r.carry(p, r.narrow(values)); err != nil {
			return o, err
		}
	}
	return o, nil
}

func (r *Runner) misfits(t Trace) bool {
	const largestScale = 65504 / 128 // so that every value is finite in half precision
	c := &r.model.Config
	return min(t.Grid.Width, t.Grid.Height) < 1 || max(t.Grid.Width, t.Grid.Height) > r.largest() || c.MemoryTokens(t.Grid) > r.largest() ||
		t.Region.Empty() || !t.Region.In(image.Rectangle{Max: t.Frame}) ||
		len(t.Values) != (c.MemoryTokens(t.Grid)+c.PointerTokens())*c.MemoryChannels || len(t.Scales) != c.MemoryChannels+1 ||
		slices.Min(t.Scales) < 0 || slices.Max(t.Scales) > largestScale
}

// scaleOf is the scale of a trace's i'th value.
func (r *Runner) scaleOf(t Trace, i int) *float32 {
	c := &r.model.Config
	if i >= len(t.Values)-c.PointerTokens()*c.MemoryChannels {
		return &t.Scales[c.MemoryChannels]
	}
	return &t.Scales[i%c.MemoryChannels]
}

// A ferry takes rows between the bank and the host. It is made when it is first needed.
type ferry struct {
	host    []byte
	arrived device.Event
}

// carry sends rows up to a place, or with none fetches them. What it returns lasts until the next call.
func (r *Runner) carry(p Place, rows []byte) (_ []byte, err error) {
	c, f := &r.model.Config, &r.ferry
	rowSize := c.MemoryChannels * r.Plan.Float.Size()
	if f.arrived == nil {
		if f.host, err = r.Device.AllocHost((r.largest() + c.PointerTokens()) * rowSize); err != nil {
			return nil, err
		}
		if f.arrived, err = r.Device.NewEvent(); err != nil {
			return nil, err
		}
	}
	split := c.MemoryTokens(p.View.Grid) * rowSize
	host := f.host[:split+c.PointerTokens()*rowSize]
	copy(host, rows)
	move := func(row int, part []byte) error {
		if rows != nil {
			return r.Device.Upload(device.Compute, r.bank+uintptr(row*rowSize), part)
		}
		return r.Device.Download(device.Compute, part, r.bank+uintptr(row*rowSize))
	}
	return host, errors.Join(move(r.memoryRow(p.Memory), host[:split]), move(r.pointerRow(p.Pointer), host[split:]),
		f.arrived.Record(device.Compute), f.arrived.Wait())
}

// widen reads the bank's numbers.
func (r *Runner) widen(data []byte) (values []float32) {
	if r.Plan.Float != graph.Float16 {
		return recast[float32](data)
	}
	for _, half := range recast[float16.Float16](data) {
		values = append(values, half.Float32())
	}
	return values
}

// narrow writes them.
func (r *Runner) narrow(values []float32) []byte {
	if r.Plan.Float != graph.Float16 {
		return recast[byte](values)
	}
	halves := make([]float16.Float16, len(values))
	for i, x := range values {
		halves[i] = float16.Fromfloat32(x)
	}
	return recast[byte](halves)
}

func recast[To, From any](from []From) []To {
	var to To
	return unsafe.Slice((*To)(unsafe.Pointer(&from[0])), len(from)*int(unsafe.Sizeof(from[0]))/int(unsafe.Sizeof(to)))
}
