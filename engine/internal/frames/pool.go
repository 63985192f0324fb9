// Package frames keeps video in a GPU's memory, and makes the models' pictures from it there.
//
// A Pool copies a decoder's frames into one block, which is reserved at the start. An Order says what to make of a frame,
// and a Scaler carries out many in one launch, on the stream of whoever needs the result.
package frames

import (
	"errors"
	"fmt"
	"runtime"
	"sync"

	"masktrack/engine/internal/cuda"
	"masktrack/engine/internal/cuda/kernels"
	"masktrack/engine/internal/device"
	"masktrack/engine/internal/ort"
	"masktrack/internal/scale"
)

// The errors that callers tell apart.
var (
	ErrMemory = errors.New("not enough memory on the GPU")
	ErrFull   = errors.New("the GPU's memory for frames is full")
)

var errClosed = errors.New("the GPU's memory for frames has been released")

const (
	// By default a Pool takes one part in so many of what is free, and at most enough for the default history of 64
	// cameras at 1080p.
	defaultShare = 4
	defaultMost  = 12 << 30

	alignment = 256
)

// A Source is a frame in the memory of any GPU, which someone else owns.
type Source struct {
	scale.Layout
	Address uintptr // from which the Offsets count
	Context uintptr // the CUcontext that it belongs to; 0 for the Pool's
	Stream  uintptr // one of that context that may still be writing it; 0 if none is
}

// A Pool is safe for concurrent use.
type Pool struct {
	gpu          *cuda.GPU
	start        uintptr
	scale, erase device.Kernel
	requests     chan *request // closed when the Pool is, and nothing is in use
	ended        chan struct{}

	mu     sync.Mutex
	ring   ring
	users  int // pictures, calls, and until Close the owner
	kept   int // bytes of the pictures that are kept for long
	closed bool
}

// Open reserves so many bytes, or with 0 the default, on the GPU that open gives, and runs the self-test.
func Open(open func() (*cuda.GPU, error), size int) (*Pool, error) {
	p, opened := &Pool{requests: make(chan *request), ended: make(chan struct{}), users: 1}, make(chan error)
	go func() {
		runtime.LockOSThread() // for good: the GPU's context belongs to it
		defer close(p.ended)
		var err error
		if p.gpu, err = open(); err != nil {
			opened <- err
			return
		}
		defer ort.BetweenCaptures(p.gpu.Close)
		var sample uintptr
		if ort.BetweenCaptures(func() { sample, err = p.reserve(size) }); err == nil {
			go func() { opened <- p.selfTest(sample) }()
		} else {
			opened <- err
		}
		p.serve()
	}()
	if err := <-opened; err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// reserve also puts the self-test's sample on the GPU.
func (p *Pool) reserve(size int) (sample uintptr, err error) {
	free, err := p.gpu.Available()
	if err != nil {
		return 0, err
	}
	if size > free {
		return 0, fmt.Errorf("%w: frame-memory is %d MiB, and the %s has %d MiB free", ErrMemory, size>>20, p.gpu.Name, free>>20)
	} else if size == 0 {
		size = min(free/defaultShare, defaultMost)
	}
	loaded, err := p.gpu.Load(kernels.PTX, "scale", "erase")
	if err != nil {
		return 0, fmt.Errorf("the driver cannot load the kernels that scale frames: %w", err)
	}
	p.scale, p.erase, p.ring.size = loaded[0], loaded[1], size
	if p.start, err = p.gpu.Alloc(size); err != nil {
		return 0, fmt.Errorf("reserving %d MiB for frames: %w", size>>20, err)
	}
	return uploadSample(p.gpu)
}

// GPU is the index of the one that the Pool is on.
func (p *Pool) GPU() int { return p.gpu.Index }

// Size is how many bytes it has reserved.
func (p *Pool) Size() int { return p.ring.size }

// Store copies a frame, which is not needed once it returns. It never waits for room: without any, the error is ErrFull.
func (p *Pool) Store(s Source) (*Picture, error) {
	if err := p.begin(s); err != nil {
		return nil, err
	}
	picture := &Picture{pool: p, layout: s.Compact()}
	p.mu.Lock()
	picture.part, picture.since = p.ring.take(picture.Bytes()), p.ring.travelled.Load()
	p.mu.Unlock()
	if picture.part == nil {
		p.leave()
		return nil, fmt.Errorf("%w: raise frame-memory, which is %d MiB", ErrFull, p.Size()>>20)
	}
	picture.address, picture.users = p.start+uintptr(picture.part.Value.(part).offset), 1
	var planes [2]cuda.Span
	for i := range planes {
		planes[i] = cuda.Span{To: picture.plane(i), From: s.Address + uintptr(s.Offsets[i]), Size: s.PlaneBytes(i)}
	}
	if err := p.gpu.Import(planes[:]...); err != nil {
		picture.Release()
		return nil, fmt.Errorf("copying a frame on the GPU: %w", err)
	}
	return picture, nil
}

// Download copies a frame to the host's memory instead.
func (p *Pool) Download(s Source) (*scale.Stored, error) {
	if err := p.begin(s); err != nil {
		return nil, err
	}
	defer p.leave()
	return scale.Fill(s.Layout, func(plane int, pix []byte) error {
		return p.gpu.Read(pix, s.Context, s.Address+uintptr(s.Offsets[plane]))
	})
}

// begin waits until a frame can be read. If it succeeds, the Pool has one more user.
func (p *Pool) begin(s Source) error {
	if err := s.Check(); err != nil {
		return err
	} else if s.Address == 0 {
		return errors.New("the frame has no address on the GPU")
	}
	p.mu.Lock()
	if p.closed {
		p.mu.Unlock()
		return errClosed
	}
	p.users++
	p.mu.Unlock()
	if s.Stream == 0 {
		return nil
	}
	// On the caller's thread, since on a stream of ours one slow decoder would hold up every camera.
	if err := p.gpu.Await(s.Context, s.Stream); err != nil {
		p.leave()
		return fmt.Errorf("waiting for a frame's stream: %w", err)
	}
	return nil
}

func (p *Pool) leave() (last bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.users--; p.users == 0 {
		close(p.requests)
	}
	return p.users == 0
}

// Close must be called once. It releases the memory, or else leaves that to the last Picture.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	if p.leave() {
		<-p.ended
	}
}
