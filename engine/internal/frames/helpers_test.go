package frames

import (
	"errors"
	"image"
	"testing"

	"masktrack/engine/internal/cuda"
	"masktrack/engine/internal/cuda/cudatest"
	"masktrack/internal/scale"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func openOn(m cudatest.Machine, size int) (*Pool, error) {
	return Open(func() (*cuda.GPU, error) { return cuda.Open(m.Library, 0) }, size)
}

// opened is a Pool on a machine of its own, which must have got everything back when the test ends.
func opened(t *testing.T, size int) (*Pool, cudatest.Machine) {
	m := cudatest.NewMachine(t)
	p, err := openOn(m, size)
	must(t, err)
	t.Cleanup(func() {
		if p.Close(); m.Live() != 0 {
			t.Errorf("%d of the driver's things are left", m.Live())
		}
	})
	return p, m
}

// padded is a frame's layout with so many bytes before each plane and after each row.
func padded(size image.Point, p010 bool, padding int) scale.Layout {
	l := scale.Layout{Width: size.X, Height: size.Y, P010: p010}
	stride := (size.X+1)/2*2*l.SampleBytes() + padding
	l.Strides, l.Offsets = [2]int{stride, stride + padding}, [2]int{padding, 2*padding + stride*size.Y}
	return l
}

// stored is a frame of noise in a Pool, and the same on the host.
func stored(t *testing.T, p *Pool, m cudatest.Machine, l scale.Layout) (*Picture, scale.Source) {
	t.Helper()
	pix := noise(l.Bytes())
	address := m.Put(0, 0, pix)
	defer m.Free(address)
	picture, err := p.Store(Source{Layout: l, Address: address})
	must(t, err)
	return picture, l.Source(pix)
}
