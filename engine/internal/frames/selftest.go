package frames

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"image"
	"math"
	"math/rand/v2"

	"masktrack/engine/internal/cuda"
	"masktrack/engine/internal/device"
	"masktrack/engine/internal/raster"
	"masktrack/engine/mask"
	"masktrack/internal/scale"
)

// The self-test stores noise as each kind of frame, makes each kind of picture of it, and compares those with the host's.

const sampleBytes = 16 << 10

var sampleLayouts = []scale.Layout{
	{Width: 97, Height: 61, Offsets: [2]int{64, 8192}, Strides: [2]int{128, 104}, Kr: 0.2126, Kb: 0.0722, CositedX: true},
	{Width: 62, Height: 58, P010: true, Offsets: [2]int{0, 8192}, Strides: [2]int{128, 128}, Kr: 0.2627, Kb: 0.0593, FullRange: true},
}

func sampleCuts() []Cut {
	all, part, thing := image.Rect(0, 0, 62, 58), image.Rect(7, 11, 38, 58), image.Rect(20, 20, 30, 40)
	return []Cut{
		{Region: all, Size: image.Pt(13, 17)},
		{Region: part, Size: image.Pt(48, 64), Erased: []*mask.Mask{mask.New(thing, bytes.Repeat([]byte{1}, thing.Dx()*thing.Dy()))}},
		{Region: part, Size: image.Pt(21, 32), Canvas: image.Pt(32, 32), Grey: 114, Planar: true},
	}
}

func noise(size int) []byte {
	pix := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(pix) // never fails
	return pix
}

func uploadSample(gpu *cuda.GPU) (uintptr, error) {
	var b buffer
	if err := cmp.Or(b.fitHost(gpu, sampleBytes), b.fitDevice(gpu, sampleBytes)); err != nil {
		return 0, err
	}
	return b.address, gpu.Upload(device.Down, b.address, b.host[:copy(b.host, noise(sampleBytes))])
}

// selfTest is given the sample, which may still be on its way on the Down queue, as a decoder's frame may on its own.
func (p *Pool) selfTest(sample uintptr) error {
	for _, layout := range sampleLayouts {
		picture, err := p.Store(Source{Layout: layout, Address: sample, Stream: p.gpu.Streams[device.Down]})
		if err == nil {
			for _, c := range sampleCuts() {
				err = cmp.Or(err, compare(picture, layout.Source(noise(sampleBytes)), c, 1))
			}
			picture.Release()
		}
		if err != nil {
			return fmt.Errorf("frames on the %s failed the self-test: %w", p.gpu.Name, err)
		}
	}
	return nil
}

// compare fails if the GPU's picture is more than so many levels off the host's.
func compare(p *Picture, s scale.Source, c Cut, levels float64) error {
	got, want := make([]byte, c.bytes()), make([]byte, 3*c.Size.X*c.Size.Y)
	if err := cmp.Or(p.download(got, c), s.Scale(want, c.Size.X, c.Size.Y, c.Region)); err != nil {
		return err
	}
	for _, m := range c.Erased {
		raster.Erase(want, c.Size, c.Region, m)
	}
	width := cmp.Or(c.Canvas, c.Size).X
	for i := range 3 * c.pixels() {
		at, colour := image.Pt(i/3%width, i/3/width), i%3
		level, wanted := float32(got[i])/255, c.Grey
		if c.Planar {
			level = math.Float32frombits(binary.NativeEndian.Uint32(got[4*(colour*c.pixels()+i/3):]))
		}
		if at.In(image.Rectangle{Max: c.Size}) {
			wanted = want[3*(at.Y*c.Size.X+at.X)+colour]
		}
		if off := 255 * math.Abs(float64(level-float32(wanted)/255)); !(off <= 1.001*levels) {
			return fmt.Errorf("%v scaled to %v has %.0f at %v, where the host has %d", c.Region, c.Size, 255*level, at, wanted)
		}
	}
	return nil
}
