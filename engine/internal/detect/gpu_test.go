package detect

import (
	"context"
	"image"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"masktrack/engine/enginetest"
	"masktrack/engine/internal/cuda"
	"masktrack/engine/internal/find"
	"masktrack/engine/internal/frames"
	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/ort"
	"masktrack/internal/scale"
)

// A pooledFrame is one frame of noise, on the host and on a stand-in GPU.
type pooledFrame struct {
	gpu     enginetest.GPU
	host    scale.Source
	pooled  *frames.Picture
	options Options // for a Detector on that GPU
}

func newPooledFrame(t *testing.T) pooledFrame {
	f := pooledFrame{gpu: enginetest.StandInGPU(t)}
	open := func() (*cuda.GPU, error) { return cuda.Open(f.gpu.Library, 0) }
	f.options.Device = func() (d Device, err error) {
		d.GPU, err = open()
		return d, err
	}
	pool, err := frames.Open(open, 1<<20)
	must(t, err)
	l := scale.Layout{Width: 256, Height: 128, Offsets: [2]int{0, 256 * 128}, Strides: [2]int{256, 256}}
	pix := make([]byte, l.Bytes())
	random := rand.New(rand.NewPCG(1, 2))
	for i := range pix {
		pix[i] = byte(150 + random.IntN(80))
	}
	f.host = l.Source(pix)
	f.pooled, err = pool.Store(frames.Source{Layout: l, Address: f.gpu.Put(0, 0, pix)})
	must(t, err)
	t.Cleanup(func() {
		f.pooled.Release()
		if pool.Close(); f.gpu.Live() != 0 {
			t.Errorf("%d of the driver's things are left", f.gpu.Live())
		}
	})
	return f
}

func TestAUsersDetectorReadsAFrameOnItsGPUInPlace(t *testing.T) {
	f := newPooledFrame(t)
	f.options.Tiles = 2
	d, err := File(t.Context(), export{outputs: []output{columns(6)}}.write(t, "hat\ncar"), f.options)
	must(t, err)
	defer d.Close()
	want, err := d.Find(t.Context(), find.Query{Picture: f.host, Size: f.pooled.Size()})
	must(t, err)
	_, before := f.gpu.Traffic()
	got, err := d.Find(t.Context(), find.Query{Picture: f.pooled, Size: f.pooled.Size()})
	must(t, err)
	if _, after := f.gpu.Traffic(); after != before || len(want.Detections) == 0 || !reflect.DeepEqual(got, want) {
		t.Errorf("%d bytes came down for %v, where the host's frame gives %v", after-before, got, want)
	}
}

// The network only repeats its input, so that all of that is compared.
func TestABatchIsMadeOnTheGPUAsOnTheHost(t *testing.T) {
	f := newPooledFrame(t)
	d, err := open(t.Context(), f.options)
	must(t, err)
	defer d.Close()
	size := image.Pt(48, 32)
	g := graph.New("echo", graph.Float32)
	g.Output("levels", g.Input("pixels", graph.Uint8, graph.Any, size.Y, size.X, 3).Cast(graph.Float32))
	n, err := newNetwork(g, 2, ort.Options{Threads: 1})
	must(t, err)
	defer n.close()

	request := func(p find.Picture, view image.Rectangle) *request {
		c, err := padded(d.inPlace(p), view, size, 128)
		must(t, err)
		return &request{canvas: c}
	}
	m, wide, tall := &detrModel{}, image.Rect(3, 5, 250, 100), image.Rect(101, 0, 150, 128)
	m.form.Batched = true
	m.waiting = append(m.waiting, request(f.host, wide), request(f.pooled, wide), request(f.pooled, tall), request(f.host, tall))
	var seen [][]float32
	for _, first := range []int{0, 1, 0} {
		batch, in, err := m.gather(m.waiting[first])
		if must(t, err); len(batch) != 2 || len(in.orders) != 2*first {
			t.Fatalf("a batch has %d views, %d of them on the GPU", len(batch), len(in.orders))
		}
		clear(n.input)
		must(t, d.worker.do(t.Context(), func(ctx context.Context) error { return n.see(ctx, &d.worker.scaler, in) }))
		in.release()
		seen = append(seen, slices.Clone(n.outputs[0]))
	}
	if !slices.Equal(seen[0], seen[1]) || !slices.Equal(seen[0], seen[2]) || seen[0][0] == 0 {
		t.Error("the network was given other pictures")
	}
}
