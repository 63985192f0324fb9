package cuda

import (
	"bytes"
	"errors"
	"fmt"
	"unsafe"
)

// A GPU is one device, with a stream on the context that ONNX Runtime uses too. Its methods must be called on the OS
// thread that opened it.
type GPU struct {
	Index        int
	Name         string
	Major, Minor int32 // its compute capability
	Stream       uintptr

	driver   driver
	handle   int32
	retained bool
	memory   []uintptr
	pinned   []unsafe.Pointer
}

// Open opens a GPU through the given driver library. The error names what is missing.
func Open(library string, index int) (*GPU, error) {
	d, err := loadDriver(library)
	if err != nil {
		return nil, err
	}
	var count int32
	if err := d.call("cuDeviceGetCount", uintptr(unsafe.Pointer(&count))); err != nil {
		return nil, err
	}
	if index >= int(count) {
		return nil, fmt.Errorf("there is no GPU %d: the driver sees %d, counted from 0", index, count)
	}
	g := &GPU{Index: index, driver: d}
	if err := errors.Join(g.identify(), g.start()); err != nil {
		g.Close()
		return nil, fmt.Errorf("GPU %d cannot be used (%w)", index, err)
	}
	return g, nil
}

func (g *GPU) identify() error {
	const capabilityMajor, capabilityMinor = 75, 76
	d := g.driver
	if err := d.call("cuDeviceGet", uintptr(unsafe.Pointer(&g.handle)), uintptr(g.Index)); err != nil {
		return err
	}
	name := make([]byte, 256)
	err := errors.Join(
		d.call("cuDeviceGetName", uintptr(unsafe.Pointer(&name[0])), uintptr(len(name)), uintptr(g.handle)),
		d.call("cuDeviceGetAttribute", uintptr(unsafe.Pointer(&g.Major)), capabilityMajor, uintptr(g.handle)),
		d.call("cuDeviceGetAttribute", uintptr(unsafe.Pointer(&g.Minor)), capabilityMinor, uintptr(g.handle)))
	name, _, _ = bytes.Cut(name, []byte{0})
	g.Name = string(name)
	return err
}

func (g *GPU) start() error {
	const nonBlocking = 1 // so that it does not wait for the host program's default stream
	var context uintptr
	if err := g.driver.call("cuDevicePrimaryCtxRetain", uintptr(unsafe.Pointer(&context)), uintptr(g.handle)); err != nil {
		return err
	}
	g.retained = true
	if err := g.driver.call("cuCtxSetCurrent", context); err != nil {
		return err
	}
	return g.driver.call("cuStreamCreate", uintptr(unsafe.Pointer(&g.Stream)), nonBlocking)
}

// Available is the number of free bytes on the GPU.
func (g *GPU) Available() (int, error) {
	var free, total uintptr
	err := g.driver.call("cuMemGetInfo_v2", uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total)))
	return int(free), err
}

// Alloc reserves memory on the GPU until Free.
func (g *GPU) Alloc(size int) (uintptr, error) {
	var address uintptr
	if err := g.driver.call("cuMemAlloc_v2", uintptr(unsafe.Pointer(&address)), uintptr(size)); err != nil {
		return 0, err
	}
	g.memory = append(g.memory, address)
	return address, nil
}

// AllocHost reserves pinned host memory, which copies need to be asynchronous, until Free.
func (g *GPU) AllocHost(size int) ([]byte, error) {
	var start unsafe.Pointer
	if err := g.driver.call("cuMemHostAlloc", uintptr(unsafe.Pointer(&start)), uintptr(size), 0); err != nil {
		return nil, err
	}
	g.pinned = append(g.pinned, start)
	return unsafe.Slice((*byte)(start), size), nil
}

// Upload queues a copy from memory that AllocHost gave.
func (g *GPU) Upload(to uintptr, from []byte) error {
	return g.driver.call("cuMemcpyHtoDAsync_v2", to, uintptr(unsafe.Pointer(&from[0])), uintptr(len(from)), g.Stream)
}

// Download queues a copy to memory that AllocHost gave.
func (g *GPU) Download(to []byte, from uintptr) error {
	return g.driver.call("cuMemcpyDtoHAsync_v2", uintptr(unsafe.Pointer(&to[0])), from, uintptr(len(to)), g.Stream)
}

// Wait returns when all that is queued on the stream has been done.
func (g *GPU) Wait() error { return g.driver.call("cuStreamSynchronize", g.Stream) }

// Free releases all that Alloc and AllocHost gave. It can fail only on a context that is lost with its memory.
func (g *GPU) Free() {
	for _, address := range g.memory {
		_ = g.driver.call("cuMemFree_v2", address)
	}
	for _, start := range g.pinned {
		_ = g.driver.call("cuMemFreeHost", uintptr(start))
	}
	g.memory, g.pinned = nil, nil
}

// Close releases the GPU.
func (g *GPU) Close() {
	g.Free()
	if g.Stream != 0 {
		_ = g.driver.call("cuStreamDestroy_v2", g.Stream)
	}
	if g.retained {
		_ = g.driver.call("cuDevicePrimaryCtxRelease_v2", uintptr(g.handle))
	}
}
