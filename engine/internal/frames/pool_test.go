package frames

import (
	"bytes"
	"errors"
	"image"
	"strings"
	"sync"
	"testing"

	"masktrack/engine/internal/cuda"
	"masktrack/engine/internal/cuda/cudatest"
)

var (
	someSize = image.Pt(320, 180)
	someCut  = Cut{Region: image.Rectangle{Max: someSize}, Size: image.Pt(16, 9)}
)

func TestFramesComeFromAnyContextWithWorkPending(t *testing.T) {
	p, m := opened(t, 4<<20)
	l := padded(someSize, true, 32)
	pix := noise(l.Bytes())
	var cameras sync.WaitGroup
	for _, context := range []uintptr{0, m.NewContext(0), m.NewContext(1)} {
		for _, stream := range []uintptr{0, m.NewStream(context), cuda.DefaultStream} {
			put := func() Source {
				if stream == cuda.DefaultStream {
					return Source{l, m.Put(context, 0, pix), context, stream}
				}
				return Source{l, m.Put(context, stream, pix), context, stream}
			}
			cameras.Go(func() {
				first := put()
				picture, err := p.Store(first)
				m.Free(first.Address) // as a decoder reuses it
				second := put()
				copied, downloadErr := p.Download(second)
				if err := errors.Join(err, downloadErr); err != nil {
					t.Error(err)
					return
				}
				m.Free(second.Address)
				defer picture.Release()
				defer copied.Release()
				if err := errors.Join(compare(picture, l.Source(pix), someCut, 0), compare(picture, copied.Source, someCut, 0)); err != nil {
					t.Errorf("in context %x on stream %x: %v", context, stream, err)
				}
			})
		}
	}
	cameras.Wait()
}

func TestAFullPoolRefusesAtOnceAndSpoilsNothing(t *testing.T) {
	p, m := opened(t, 1<<20)
	l := padded(someSize, false, 0)
	first, source := stored(t, p, m, l)
	black := Source{Layout: l, Address: m.Put(0, 0, bytes.Repeat([]byte{16}, l.Bytes()))}
	defer m.Free(black.Address)
	held := []*Picture{first}
	for {
		picture, err := p.Store(black)
		if errors.Is(err, ErrFull) {
			break
		}
		must(t, err)
		held = append(held, picture)
	}
	if must(t, compare(first, source, someCut, 0)); len(held) < p.Size()/first.Bytes()-1 || !first.Overdue() {
		t.Errorf("it was full with %d frames, and the first is overdue: %v", len(held), first.Overdue())
	}
	held[3].Release()
	again, err := p.Store(black)
	if must(t, err); again.Overdue() {
		t.Error("a new frame is overdue")
	}
	held[3] = again
	for _, picture := range held {
		picture.Release()
	}
}

func TestOnlyAPartOfThePoolIsKeptForLong(t *testing.T) {
	p, m := opened(t, 1<<20)
	picture, source := stored(t, p, m, padded(someSize, false, 0))
	release := Keep(picture)
	if release == nil || Keep(picture) != nil {
		t.Fatal("an eighth of the pool holds one such frame, and no more")
	}
	release()
	release()
	release = Keep(picture)
	picture.Release()
	must(t, compare(picture, source, someCut, 0))
	release()
}

func TestPicturesOutliveTheirPool(t *testing.T) {
	m := cudatest.NewMachine(t)
	p, err := openOn(m, 1<<20)
	must(t, err)
	l := padded(someSize, false, 0)
	picture, source := stored(t, p, m, l)
	p.Close()
	if _, err := p.Store(Source{Layout: l, Address: 1}); !errors.Is(err, errClosed) {
		t.Errorf("storing after Close gave %v", err)
	}
	must(t, compare(picture, source, someCut, 0))
	picture.Release()
	if <-p.ended; m.Live() != 0 {
		t.Errorf("%d of the driver's things are left", m.Live())
	}
}

func TestOpenReservesOrSaysWhyNot(t *testing.T) {
	m := cudatest.NewMachine(t)
	p, err := openOn(m, 0)
	if must(t, err); p.Size() != 2<<30 {
		t.Errorf("of 8 GiB it took %d bytes", p.Size())
	}
	p.Close()
	if _, err := openOn(m, 9<<30); !errors.Is(err, ErrMemory) || !strings.Contains(err.Error(), "8192 MiB free") {
		t.Errorf("too large a pool gave %v", err)
	}
	m.BreakScaler()
	if _, err := openOn(m, 1<<20); err == nil || !strings.Contains(err.Error(), "failed the self-test") {
		t.Errorf("with a faulty kernel it gave %v", err)
	}
	if m.Live() != 0 {
		t.Errorf("%d of the driver's things are left", m.Live())
	}
}

func TestImpossibleFramesAreRefused(t *testing.T) {
	p, _ := opened(t, 1<<20)
	for want, spoil := range map[string]func(*Source){
		"is empty":        func(s *Source) { s.Height = 0 },
		"more than 32768": func(s *Source) { s.Height = 1 << 20 },
		"stride of 319":   func(s *Source) { s.Strides[1]-- },
		"offset of -1":    func(s *Source) { s.Offsets[0] = -1 },
		"no address":      func(s *Source) { s.Address = 0 },
	} {
		s := Source{Layout: padded(someSize, false, 0), Address: 1}
		spoil(&s)
		if _, err := p.Store(s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
