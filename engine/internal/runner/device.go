package runner

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Memory is a device's memory, and the host memory through which it is reached. Copies are queued behind the graphs
// that ran before them, and are known to be done only after Wait.
type Memory interface {
	Available() (bytes int, err error)
	Alloc(size int) (address uintptr, err error)
	AllocHost(size int) ([]byte, error)
	Upload(to uintptr, from []byte) error
	Download(to []byte, from uintptr) error
	Wait() error
	Free() // everything
}

// HostMemory is the CPU's Memory. It is mapped outside Go's heap, and a page costs nothing until it is written.
type HostMemory struct{ blocks map[uintptr][]byte }

// Available is what the kernel could give without swapping, or the container's limit if that is less.
func (*HostMemory) Available() (int, error) {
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

// Alloc reserves memory until Free.
func (h *HostMemory) Alloc(size int) (uintptr, error) {
	block, err := h.AllocHost(size)
	return addressOf(block), err
}

// AllocHost reserves memory until Free.
func (h *HostMemory) AllocHost(size int) ([]byte, error) {
	block, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	if h.blocks == nil {
		h.blocks = map[uintptr][]byte{}
	}
	h.blocks[addressOf(block)] = block
	return block, nil
}

// Upload copies to the start of a block.
func (h *HostMemory) Upload(to uintptr, from []byte) error {
	copy(h.blocks[to], from)
	return nil
}

// Download copies from the start of a block.
func (h *HostMemory) Download(to []byte, from uintptr) error {
	copy(to, h.blocks[from])
	return nil
}

// Wait has nothing to wait for.
func (*HostMemory) Wait() error { return nil }

// Free releases every block.
func (h *HostMemory) Free() {
	for _, block := range h.blocks {
		_ = unix.Munmap(block) // fails only for what was never mapped
	}
	h.blocks = nil
}

func addressOf(block []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(block))) }
