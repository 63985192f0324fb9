package device

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Host is the CPU, which does all work at once. Its memory is mapped outside Go's heap, and a page costs nothing until it
// is written.
type Host struct{ blocks [][]byte }

// Available is what the kernel could give without swapping, or the container's limit if that is less.
func (*Host) Available() (int, error) {
	text, err := os.ReadFile("/proc/meminfo")
	if err != nil {
		return 0, err
	}
	var kilobytes int
	_, rest, _ := strings.Cut(string(text), "MemAvailable:")
	if _, err := fmt.Sscan(rest, &kilobytes); err != nil {
		return 0, fmt.Errorf("/proc/meminfo has no MemAvailable: %w", err)
	}
	text, _ = os.ReadFile("/sys/fs/cgroup/memory.max")
	if limit, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
		return min(limit, kilobytes<<10), nil
	}
	return kilobytes << 10, nil
}

// Alloc reserves memory until Free, in huge pages if there are any: matrix products stride through it.
func (h *Host) Alloc(size int) (uintptr, error) {
	block, err := h.AllocHost(size)
	_ = unix.Madvise(block, unix.MADV_HUGEPAGE) // only advice
	return uintptr(unsafe.Pointer(unsafe.SliceData(block))), err
}

// AllocHost reserves memory until Free.
func (h *Host) AllocHost(size int) ([]byte, error) {
	block, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	h.blocks = append(h.blocks, block)
	return block, nil
}

// Bytes views memory that a Host has given.
func Bytes(address uintptr, size int) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(nil, address)), size)
}

// Upload copies.
func (*Host) Upload(_ Queue, to uintptr, from []byte) error {
	copy(Bytes(to, len(from)), from)
	return nil
}

// Download copies.
func (*Host) Download(_ Queue, to []byte, from uintptr) error {
	copy(to, Bytes(from, len(to)))
	return nil
}

// Copy copies.
func (h *Host) Copy(to, from uintptr, size int) error {
	return h.Upload(Compute, to, Bytes(from, size))
}

// Run fails, since the CPU loads no kernels.
func (*Host) Run(Kernel, int, int, uintptr) error { return errors.ErrUnsupported }

// Launch runs.
func (*Host) Launch(run func() error) error { return run() }

// Capture fails, since the CPU has no launches to save.
func (*Host) Capture(func() error) (func() error, error) { return nil, errors.ErrUnsupported }

// NewEvent gives one that is reached as soon as it is recorded.
func (*Host) NewEvent() (Event, error) { return &instant{}, nil }

// Free releases every block.
func (h *Host) Free() {
	for _, block := range h.blocks {
		_ = unix.Munmap(block) // fails only for what was never mapped
	}
	h.blocks = nil
}

type instant struct{ at time.Time }

func (e *instant) Record(Queue) error {
	e.at = time.Now()
	return nil
}

func (*instant) Hold(Queue) error { return nil }

func (*instant) Wait() error { return nil }

func (e *instant) Since(earlier Event) (time.Duration, error) {
	return e.at.Sub(earlier.(*instant).at), nil
}
