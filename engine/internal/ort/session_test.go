package ort_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"masktrack/engine/enginetest"
	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/ort"
)

// This guards what the binding does not promise: that it accepts our tensors, and that a store is written in place.
func TestScatterWritesOurMemoryInPlace(t *testing.T) {
	enginetest.Runtime(t)
	g := graph.New("scatter", graph.Float32)
	g.Output("after", g.Input("before", graph.Float32, 3, 2).Scatter(g.Ints(graph.Int64, []int{1}, 1, 1), g.Floats([]float32{8, 9}, 1, 2)))
	session, err := ort.NewSession(g, ort.Options{Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()

	block, err := unix.Mmap(-1, 0, 24, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		t.Fatal(err)
	}
	store := unsafe.Slice((*float32)(unsafe.Pointer(&block[0])), 6)
	copy(store, []float32{1, 2, 3, 4, 5, 6})
	for _, name := range []string{"before", "after"} {
		tensor, err := ort.Wrap(ort.Provider{}, uintptr(unsafe.Pointer(&block[0])), graph.Float32, []int{3, 2})
		if err != nil {
			t.Fatal(err)
		}
		session.Bind(name, tensor)
	}
	if err := session.Run(); err != nil {
		t.Fatal(err)
	}
	if want := []float32{1, 2, 8, 9, 5, 6}; !slices.Equal(store, want) {
		t.Errorf("the store holds %v, want %v", store, want)
	}
}

func TestGPUMemoryCanBeWrapped(t *testing.T) {
	enginetest.Runtime(t)
	tensor, err := ort.Wrap(ort.Provider{CUDA: true, GPU: 1}, 0x7000_0000, graph.Float16, []int{4, 4})
	if err != nil {
		t.Fatal(err)
	}
	_ = tensor.Destroy()
	if _, err := ort.Wrap(ort.Provider{}, 0x7000_0000, graph.Float32, []int{-4, 4}); err == nil || !strings.Contains(err.Error(), "negative") {
		t.Errorf("a negative shape gave %v", err)
	}
}

func TestTelemetryIsOff(t *testing.T) {
	if got := os.Getenv("ORT_DISABLE_TELEMETRY"); got != "1" {
		t.Errorf("ORT_DISABLE_TELEMETRY is %q", got)
	}
}
