package engine

import (
	"errors"
	"fmt"
	"sync"

	"masktrack/engine/internal/cuda"
	"masktrack/engine/internal/frames"
	"masktrack/internal/scale"
)

type (
	// A FrameLayout describes an NV12 or P010 frame: its Width and Height, whether it is P010, the Offsets and Strides of its
	// two planes, its matrix by Kr and Kb, whether it is FullRange, and whether its chroma is CositedX and CositedY.
	FrameLayout = scale.Layout
	// A DevicePicture is a Picture in a FramePool, until its Release. An Engine or a detector on the same GPU reads it
	// there. Its Scale works on the GPU, and downloads only the result. Once it is Overdue, the pool will soon want its place.
	DevicePicture = frames.Picture
	// A HostPicture is a Picture in the host's memory, until its Release.
	HostPicture = scale.Stored
)

// A DeviceFrame is a frame in the memory of an NVIDIA GPU, such as its decoder gives.
type DeviceFrame struct {
	FrameLayout
	Address uintptr // from which the Offsets count
	Context uintptr // the CUcontext that it belongs to, on any GPU; 0 for the FramePool's
	Stream  uintptr // a CUstream of that context that may still be writing it, or DefaultStream; 0 if none is
}

// DefaultStream is the Stream of a DeviceFrame that its context's null stream may still be writing.
const DefaultStream = cuda.DefaultStream

// The errors of a FramePool that call for different things.
var (
	// ErrNoGPU says that an Engine would not run on CUDA either, so frames belong in the host's memory.
	ErrNoGPU = errors.New("the model does not run on CUDA")
	// ErrGPUMemory says that the size which was asked for is not free.
	ErrGPUMemory = frames.ErrMemory
	// ErrPoolFull says that the pictures in use leave no room for a frame. Download it instead.
	ErrPoolFull = frames.ErrFull
)

// A FramePool keeps frames on a GPU, so that their pixels never come to the host. It is safe for concurrent use.
type FramePool struct {
	pool  *frames.Pool
	close func()
}

// framePools has the one pool of each GPU, by index, which all its FramePools share.
var framePools = struct {
	sync.Mutex
	open  map[int]*frames.Pool
	users map[int]int
}{open: map[int]*frames.Pool{}, users: map[int]int{}}

// OpenFramePool reserves so many bytes on the GPU that a Config's Device names, and checks that pictures made there
// match the host's. With 0 it takes a quarter of what is free, and at most 12 GiB. If the process has a pool there
// already, it shares that one. Open it before the Engine, which then fits itself into the rest.
func OpenFramePool(device string, size int) (*FramePool, error) {
	c, err := Config{Device: device}.complete()
	index, wanted := c.gpu()
	switch {
	case err != nil:
		return nil, err
	case size < 0 || size > 0 && size < 1<<20:
		return nil, fmt.Errorf("frame-memory is %d bytes: use at least 1 MiB, or 0 for the default", size)
	case !wanted:
		return nil, fmt.Errorf("%w: device=%s was asked for", ErrNoGPU, device)
	}
	framePools.Lock()
	defer framePools.Unlock()
	if framePools.users[index] == 0 {
		if framePools.open[index], err = frames.Open(func() (*cuda.GPU, error) { return gpuForFrames(index) }, size); err != nil {
			return nil, err
		}
	}
	framePools.users[index]++
	pool := framePools.open[index]
	return &FramePool{pool, sync.OnceFunc(func() {
		framePools.Lock()
		defer framePools.Unlock()
		if framePools.users[index]--; framePools.users[index] == 0 {
			delete(framePools.open, index)
			pool.Close()
		}
	})}, nil
}

func gpuForFrames(index int) (*cuda.GPU, error) {
	g, err := findGPU(index)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoGPU, err)
	}
	return g.GPU, nil
}

// frameMemoryAdvice is what an error about a GPU's memory has to say about its pool, if it has one.
func frameMemoryAdvice(index int) string {
	framePools.Lock()
	defer framePools.Unlock()
	if pool := framePools.open[index]; pool != nil {
		return fmt.Sprintf(", or lower frame-memory, which takes %d MiB more", pool.Size()>>20)
	}
	return ""
}

// GPU is the index of the one that the pool is on.
func (p *FramePool) GPU() int { return p.pool.GPU() }

// Size is how many bytes it has reserved.
func (p *FramePool) Size() int { return p.pool.Size() }

// Store waits for a frame's Stream and copies it, so its memory is not needed afterwards. It never waits for room.
func (p *FramePool) Store(f DeviceFrame) (*DevicePicture, error) { return p.pool.Store(f.source()) }

// Download is Store into the host's memory.
func (p *FramePool) Download(f DeviceFrame) (*HostPicture, error) { return p.pool.Download(f.source()) }

// Close gives the memory back, once the GPU's other FramePools are closed and every DevicePicture is released.
func (p *FramePool) Close() { p.close() }

func (f DeviceFrame) source() frames.Source {
	return frames.Source{Layout: f.FrameLayout, Address: f.Address, Context: f.Context, Stream: f.Stream}
}

// CUDAContext gives the CUcontext that the engine uses on a GPU, and its CUdevice, for decoders and encoders to share.
// It lasts as long as the process.
func CUDAContext(gpu int) (context uintptr, device int, err error) {
	return cuda.PrimaryContext(driverLibrary(), gpu)
}
