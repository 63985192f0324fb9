package engine

import (
	"context"
	"errors"
	"image"
	"image/color"
	"reflect"
	"strings"
	"sync"
	"testing"

	"masktrack/engine/enginetest"
	"masktrack/engine/internal/runner"
	"masktrack/engine/internal/sam2"
	"masktrack/engine/mask"
)

// A decoder gives frames as NV12, on the host or on a stand-in GPU.
type decoder struct {
	enginetest.GPU
	t    *testing.T
	pool *FramePool
}

// newDecoder must come before any Engine. Once those are closed, no frame may be left to hold its pool.
func newDecoder(t *testing.T) decoder {
	d := decoder{GPU: enginetest.StandInGPU(t), t: t}
	var err error
	d.pool, err = OpenFramePool("cuda", 2<<20)
	must(t, err)
	t.Cleanup(func() {
		if d.pool.Close(); d.Live() != 0 {
			t.Errorf("%d of the driver's things are left", d.Live())
		}
	})
	return d
}

func nv12(t *testing.T, f Frame) (FrameLayout, []byte) {
	rgb, stride := make([]byte, 3*f.Width*f.Height), f.Width+32
	if err := f.Picture.Scale(rgb, f.Width, f.Height, image.Rectangle{Max: f.size()}); err != nil {
		t.Error(err)
	}
	l := FrameLayout{Width: f.Width, Height: f.Height, Offsets: [2]int{0, stride * f.Height}, Strides: [2]int{stride, stride}, FullRange: true}
	pix := make([]byte, l.Bytes())
	for i := range f.Width * f.Height {
		x, y := i%f.Width, i/f.Width
		chroma := pix[l.Offsets[1]+y/2*stride+x/2*2:]
		pix[y*stride+x], chroma[0], chroma[1] = color.RGBToYCbCr(rgb[3*i], rgb[3*i+1], rgb[3*i+2])
	}
	return l, pix
}

func (d decoder) store(f Frame) *DevicePicture {
	l, pix := nv12(d.t, f)
	address := d.Put(0, 0, pix)
	defer d.Free(address)
	p, err := d.pool.Store(DeviceFrame{FrameLayout: l, Address: address})
	if err != nil {
		panic(err) // on any goroutine
	}
	return p
}

// A showing is what became of some frames, and the bytes that crossed the bus for each.
type showing struct {
	frames   []mask.Frame
	up, down []int
}

func (d decoder) play(e *Engine, onDevice bool, frames []Frame) (s showing) {
	c := e.NewCamera("a")
	defer c.Close()
	for _, f := range frames {
		release := func() {}
		if onDevice {
			p := d.store(f)
			f.Picture, release = p, p.Release
		} else {
			l, pix := nv12(d.t, f)
			f.Picture = l.Source(pix)
		}
		up, down := d.Traffic()
		s.frames = append(s.frames, track(d.t, c, f).Frame)
		nowUp, nowDown := d.Traffic()
		s.up, s.down = append(s.up, nowUp-up), append(s.down, nowDown-down)
		release()
	}
	return s
}

func openMiniature(t *testing.T, device string) *Engine {
	e, err := Open(t.Context(), Config{Model: enginetest.Miniature(t), Device: device, Precision: fp32, Threads: 1, Search: near, InputSize: 96, MaxObjects: 4, Without: []string{"large-batches"}})
	must(t, err)
	t.Cleanup(e.Close)
	return e
}

// shapeFrames has a square that is seeded, and frames of another size in the end.
func shapeFrames(t *testing.T, camera int) (frames []Frame) {
	square, _ := shapes(camera, 0)
	frames = append(frames, frame(t, camera, 0, seedBox("square", square)))
	for n := range int64(11) {
		f := frame(t, camera, n+1)
		if n > 8 {
			f.Width, f.Height = 130, 100
		}
		frames = append(frames, f)
	}
	return frames
}

func TestFramesOnAGPUGiveTheMasksOfThoseOnTheHost(t *testing.T) {
	d := newDecoder(t)
	for _, device := range []string{"cuda", "cuda:1", "cpu"} {
		e := openMiniature(t, device)
		_, err := e.Warm(t.Context()) // the self-test has traffic of its own
		must(t, err)
		frames := shapeFrames(t, 0)
		frames[5].Commands = frame(t, 0, 5, `{"op":"everything","grid":2}`).Commands
		want, got := d.play(e, false, frames), d.play(e, true, frames)
		if !reflect.DeepEqual(got.frames, want.frames) || want.frames[11].Objects[0].Mask == nil {
			t.Errorf("on %s, the results differ or are empty", device)
		}
		if inPlace := got.up[1] < want.up[1]; inPlace != (device == "cuda") {
			t.Errorf("on %s, a frame took %d bytes up, and %d from the host", device, got.up[1], want.up[1])
		}
	}
}

func TestCamerasOnTheGPUAndOnTheHostShareBatches(t *testing.T) {
	d := newDecoder(t)
	e := openMiniature(t, "cuda")
	var cameras sync.WaitGroup
	var got [4]showing
	for camera := range got {
		cameras.Go(func() { got[camera] = d.play(e, camera%2 == 0, shapeFrames(t, camera)) })
	}
	cameras.Wait()
	for camera := range got {
		for n, want := range d.play(e, false, shapeFrames(t, camera)).frames {
			if iou := mask.IoU(got[camera].frames[n].Objects[0].Mask, want.Objects[0].Mask); iou < 0.999 {
				t.Errorf("camera %d, frame %d: IoU %v with the mask that it has alone", camera, n, iou)
			}
		}
	}
}

// The twins take every reader of pixels: windows, windows with look-alikes erased, moments, and the test for movement.
func TestOnRealWeightsTheMasksAreEqualAndNoPixelCrosses(t *testing.T) {
	model := enginetest.RealModel(t)
	d := newDecoder(t)
	e, err := open(t.Context(), Config{Model: model, Search: near, InputSize: 192, MaxObjects: 2}, func(model *sam2.Model, c Config) (*backend, error) {
		gpu, err := findGPU(0)
		if err != nil {
			return nil, err
		}
		o := runnerOptions(model, c)
		o.Plan, o.Device = runner.CPUPlan(), gpu.device
		r, err := runner.Open(model, o)
		return &backend{Runner: r, gpu: gpu.GPU}, err
	})
	must(t, err)
	t.Cleanup(e.Close)

	object, _ := twinsAt(0)
	frames := []Frame{twinsFrame(t, 0, nil, seedBox("a", object))}
	for n := range 10 {
		frames = append(frames, twinsFrame(t, n+1, nil))
	}
	want, got, story := d.play(e, false, frames), d.play(e, true, frames), ""
	for n, f := range got.frames {
		story += whichSquare(n, f.Objects[0])
	}
	if !reflect.DeepEqual(got.frames, want.frames) || story != "ooo.....ooo" {
		t.Errorf("the results differ, or %s is not the object", story)
	}
	const window, grid = 3 * 96 * 96, 3 * 25 * 25 // the smallest, and that round the object
	for n := range frames {
		allowed := 2 * grid
		if n == 3 { // the twin is questioned on a moment
			allowed += 3 * 320 * 200
		}
		if saved, more := want.up[n]-got.up[n], got.down[n]-want.down[n]; saved < window*3/4 || more > allowed {
			t.Errorf("frame %d took only %d fewer bytes up than from the host, or %d more down", n, saved, more)
		}
	}
}

func TestAFrameIsHeldForASeedThatOutlastsItsTrack(t *testing.T) {
	d := newDecoder(t)
	e := openMiniature(t, "cuda")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	var masks []*mask.Mask
	for _, overwrite := range []bool{false, true} {
		gate, c, frames := enginetest.HoldSteps(t), e.NewCamera("a"), shapeFrames(t, 0)
		first, second := d.store(frames[0]), d.store(frames[1])
		frames[0].Picture, frames[1].Picture = first, second
		if _, err := c.Track(cancelled, frames[0]); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
		first.Release()
		for i := 0; overwrite && i < d.pool.Size()/first.Bytes(); i++ {
			d.store(frame(t, 5, 20)).Release()
		}
		gate.Open()
		masks = append(masks, track(t, c, frames[1]).Frame.Objects[0].Mask)
		second.Release() // and the camera, which has kept it, is left open
	}
	if masks[0] == nil || !reflect.DeepEqual(masks[0], masks[1]) {
		t.Error("the seed was made on another picture")
	}
}

func TestClosingLetsGoOfFramesThatWaitForTheModel(t *testing.T) {
	d := newDecoder(t)
	e := openMiniature(t, "cuda")
	gate := enginetest.HoldSteps(t)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for camera := range 3 {
		c, f := e.NewCamera("a"), shapeFrames(t, camera)[0]
		p := d.store(f)
		f.Picture = p
		_, _ = c.Track(cancelled, f)
		_, _ = e.Encode(cancelled, p, width, height)
		if p.Release(); camera > 0 {
			c.Close()
		}
	}
	gate.Open()
}

func TestAGPUHasOnePoolWhichAnErrorAboutMemoryNames(t *testing.T) {
	d := newDecoder(t)
	other, err := OpenFramePool("auto", 0)
	if must(t, err); other.Size() != d.pool.Size() || other.GPU() != 0 {
		t.Errorf("a second pool has %d bytes on GPU %d", other.Size(), other.GPU())
	}
	other.Close()
	other.Close()
	_, err = Open(t.Context(), Config{Model: enginetest.Miniature(t), Device: "cuda", MaxObjects: 1 << 24})
	if err == nil || !strings.Contains(err.Error(), "lower frame-memory, which takes 2 MiB") {
		t.Errorf("too many objects gave %v", err)
	}
}

func TestOpenFramePoolSaysWhyFramesStayOnTheHost(t *testing.T) {
	enginetest.StandInGPU(t).BreakScaler()
	for _, c := range []struct {
		device string
		size   int
		kind   error
		text   string
	}{
		{"cpu", 0, ErrNoGPU, "device=cpu"},
		{"cuda:2", 0, ErrNoGPU, "there is no GPU 2"},
		{"cuda", 1 << 40, ErrGPUMemory, "frame-memory is 1048576 MiB"},
		{"cuda", -1, nil, "at least 1 MiB"},
		{"cuda", 1 << 20, nil, "failed the self-test"},
	} {
		_, err := OpenFramePool(c.device, c.size)
		if err == nil || !strings.Contains(err.Error(), c.text) || errors.Is(err, ErrNoGPU) != errors.Is(c.kind, ErrNoGPU) ||
			errors.Is(err, ErrGPUMemory) != errors.Is(c.kind, ErrGPUMemory) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
