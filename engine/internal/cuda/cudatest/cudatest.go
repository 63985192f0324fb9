// Package cudatest is a GPU for machines that have none: the real cuda package on a stand-in driver, whose work is done
// late and whose memory is spoilt until it is. Its kernels are Go functions, so a graph runs on the CPU provider,
// or our own, compiled for the CPU.
package cudatest

/*
#cgo LDFLAGS: -ldl
#include <stdint.h>
#include <stdlib.h>
int cudatest_launch(const char *library, uintptr_t stream, uintptr_t handle, int on_host);
*/
import "C"

import (
	_ "embed"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/cgo"
	"strings"
	"testing"
	"unsafe"

	"masktrack/engine/internal/cuda"
	"masktrack/engine/internal/cuda/kernels"
	"masktrack/engine/internal/device"
)

var (
	//go:embed testdata/driver.c
	coreSource string
	//go:embed testdata/kernels.c
	launchSource string

	driverSource = coreSource + launchSource + kernels.Source
)

// Driver builds the stand-in, and returns the library's path.
func Driver(tb testing.TB) string { return compile(tb, driverSource) }

func compile(tb testing.TB, source string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), cuda.DriverLibrary)
	cc := exec.Command("cc", "-shared", "-fPIC", "-ffp-contract=off", "-o", path, "-xc", "-")
	cc.Stdin = strings.NewReader(source)
	if out, err := cc.CombinedOutput(); err != nil {
		tb.Fatalf("%v: %s", err, out)
	}
	return path
}

// A GPU is the stand-in's.
type GPU struct {
	*cuda.GPU
	tb      testing.TB
	driver  string
	kernels []cgo.Handle
}

// Open opens the GPU of a Driver. The calling goroutine keeps its thread from then on.
func Open(tb testing.TB, driver string) (*GPU, error) {
	runtime.LockOSThread()
	gpu, err := cuda.Open(driver, 0)
	return Wrap(tb, driver, gpu), err
}

// Wrap takes a GPU that has been opened on a Driver.
func Wrap(tb testing.TB, driver string, gpu *cuda.GPU) *GPU {
	return &GPU{GPU: gpu, tb: tb, driver: driver}
}

// Launch queues run as a kernel. If it fails, so does the wait that makes it run.
func (g *GPU) Launch(run func() error) error { return g.launch(run, 0) }

// Callback queues a function on the host.
func (g *GPU) Callback(call func() error) error { return g.launch(call, 1) }

func (g *GPU) launch(run func() error, onHost C.int) error {
	handle := cgo.NewHandle(func() error {
		err := run()
		if err != nil {
			g.tb.Log("a kernel failed:", err)
		}
		return err
	})
	g.kernels = append(g.kernels, handle)
	library := C.CString(g.driver)
	defer C.free(unsafe.Pointer(library))
	if code := C.cudatest_launch(library, C.uintptr_t(g.Streams[device.Compute]), C.uintptr_t(handle), onHost); code != 0 {
		return fmt.Errorf("the launch failed with code %d", code)
	}
	return nil
}

// Free also lets go of the kernels.
func (g *GPU) Free() {
	g.GPU.Free()
	for _, handle := range g.kernels {
		handle.Delete()
	}
	g.kernels = nil
}

//export cudatestKernel
func cudatestKernel(handle C.uintptr_t) C.int {
	if cgo.Handle(handle).Value().(func() error)() != nil {
		return 1
	}
	return 0
}
