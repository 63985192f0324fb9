package cuda

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"masktrack/engine/internal/device"
)

// A GPU is a device.Device, with a stream for each queue on the context that ONNX Runtime uses too.
type GPU struct {
	Index        int
	Name         string
	Major, Minor int32 // its compute capability
	Streams      [device.Queues]uintptr

	driver     driver
	handle     int32
	integrated int32 // 1 if its memory is the host's
	context    uintptr
	owned      []resource
}

// A resource is something that the driver has given, and the function that takes it back.
type resource struct {
	handle  uintptr
	release string
}

// own notes a resource for Free, if the call that gave it has succeeded.
func (g *GPU) own(handle uintptr, release string, err error) error {
	if err == nil {
		g.owned = append(g.owned, resource{handle, release})
	}
	return err
}

// Open opens a GPU through the given driver library. The error names what is missing.
func Open(library string, index int) (*GPU, error) {
	g, err := find(library, index)
	if err != nil {
		return nil, err
	}
	if err := g.start(); err != nil {
		g.Close()
		return nil, fmt.Errorf("GPU %d cannot be used (%w)", index, err)
	}
	return g, nil
}

func find(library string, index int) (*GPU, error) {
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
	if err := g.identify(); err != nil {
		return nil, fmt.Errorf("GPU %d cannot be used (%w)", index, err)
	}
	return g, nil
}

func (g *GPU) identify() error {
	const integrated, capabilityMajor, capabilityMinor = 18, 75, 76
	d := g.driver
	if err := d.call("cuDeviceGet", uintptr(unsafe.Pointer(&g.handle)), uintptr(g.Index)); err != nil {
		return err
	}
	name := make([]byte, 256)
	err := errors.Join(
		d.call("cuDeviceGetName", uintptr(unsafe.Pointer(&name[0])), uintptr(len(name)), uintptr(g.handle)),
		d.call("cuDeviceGetAttribute", uintptr(unsafe.Pointer(&g.integrated)), integrated, uintptr(g.handle)),
		d.call("cuDeviceGetAttribute", uintptr(unsafe.Pointer(&g.Major)), capabilityMajor, uintptr(g.handle)),
		d.call("cuDeviceGetAttribute", uintptr(unsafe.Pointer(&g.Minor)), capabilityMinor, uintptr(g.handle)))
	name, _, _ = bytes.Cut(name, []byte{0})
	g.Name = string(name)
	return err
}

func (g *GPU) retain() error {
	return g.driver.call("cuDevicePrimaryCtxRetain", uintptr(unsafe.Pointer(&g.context)), uintptr(g.handle))
}

func (g *GPU) start() error {
	const nonBlocking = 1 // so that it does not wait for the host program's default stream
	if err := g.retain(); err != nil {
		return err
	}
	err := g.driver.call("cuCtxSetCurrent", g.context)
	for q := 0; q < len(g.Streams) && err == nil; q++ {
		err = g.driver.call("cuStreamCreate", uintptr(unsafe.Pointer(&g.Streams[q])), nonBlocking)
	}
	return err
}

// Allocator gives the driver's cuMemAlloc and cuMemFree, for C to call.
func (g *GPU) Allocator() (alloc, free unsafe.Pointer) {
	return g.driver["cuMemAlloc_v2"], g.driver["cuMemFree_v2"]
}

// Available is the number of free bytes on the GPU.
func (g *GPU) Available() (int, error) {
	if g.integrated != 0 { // the driver would count the page cache as used
		return new(device.Host).Available()
	}
	var free, total uintptr
	err := g.driver.call("cuMemGetInfo_v2", uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total)))
	return int(free), err
}

// Alloc reserves memory on the GPU until Free.
func (g *GPU) Alloc(size int) (uintptr, error) {
	var address uintptr
	err := g.driver.call("cuMemAlloc_v2", uintptr(unsafe.Pointer(&address)), uintptr(size))
	return address, g.own(address, "cuMemFree_v2", err)
}

// AllocHost reserves pinned host memory, which copies need to be asynchronous, until Free.
func (g *GPU) AllocHost(size int) ([]byte, error) {
	var start unsafe.Pointer
	err := g.driver.call("cuMemHostAlloc", uintptr(unsafe.Pointer(&start)), uintptr(size), 0)
	if g.own(uintptr(start), "cuMemFreeHost", err) != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(start), size), nil
}

// Upload queues a copy from memory that AllocHost gave.
func (g *GPU) Upload(q device.Queue, to uintptr, from []byte) error {
	return g.driver.call("cuMemcpyHtoDAsync_v2", to, uintptr(unsafe.Pointer(&from[0])), uintptr(len(from)), g.Streams[q])
}

// Download queues a copy to memory that AllocHost gave.
func (g *GPU) Download(q device.Queue, to []byte, from uintptr) error {
	return g.driver.call("cuMemcpyDtoHAsync_v2", uintptr(unsafe.Pointer(&to[0])), from, uintptr(len(to)), g.Streams[q])
}

// Copy queues a copy within the GPU.
func (g *GPU) Copy(to, from uintptr, size int) error {
	return g.driver.call("cuMemcpyDtoDAsync_v2", to, from, uintptr(size), g.Streams[device.Compute])
}

// Launch calls run, whose session must have been given the Compute stream.
func (*GPU) Launch(run func() error) error { return run() }

// Free releases all memory, events, graphs and kernels. It can fail only on a context that is lost with them.
func (g *GPU) Free() {
	for _, stream := range g.Streams {
		if stream != 0 {
			_ = g.driver.call("cuStreamSynchronize", stream)
		}
	}
	for _, r := range slices.Backward(g.owned) {
		_ = g.driver.call(r.release, r.handle)
	}
	g.owned = nil
}

// Close releases the GPU.
func (g *GPU) Close() {
	g.Free()
	for _, stream := range g.Streams {
		if stream != 0 {
			_ = g.driver.call("cuStreamDestroy_v2", stream)
		}
	}
	if g.context != 0 {
		_ = g.driver.call("cuDevicePrimaryCtxRelease_v2", uintptr(g.handle))
	}
}
