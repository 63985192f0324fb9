package bench

import (
	"maps"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"masktrack/engine"
	"masktrack/engine/enginetest"
)

func TestMeasureDoesTheWholeLoad(t *testing.T) {
	e, err := engine.Open(t.Context(), engine.Config{Model: enginetest.Miniature(t), Device: "cpu", Search: "whole", MaxObjects: 6})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	m, err := Measure(t.Context(), e, Load{Cameras: 2, Objects: 3, WarmUp: FullBank, Frames: 4}, nil)
	if s := e.Stats(); err != nil || s.Frame.Items != 40 || s.Prompt.Items != 6 || s.Track.Items != 114 || m.Batch != 1 || m.Views != 1 {
		t.Errorf("got %+v after %+v, %v", m, s, err)
	}
	if _, err := Measure(t.Context(), e, Load{Cameras: 1, Objects: 7, Frames: 1}, nil); err == nil || !strings.Contains(err.Error(), "max-objects") {
		t.Errorf("a load with a refused seed gave %v", err)
	}
}

func TestPercentile(t *testing.T) {
	times := make([]time.Duration, 200)
	for i := range times {
		times[i] = time.Duration(i + 1)
	}
	for _, c := range [][3]int{{1, 50, 1}, {3, 50, 2}, {8, 99, 8}, {200, 50, 100}, {200, 99, 198}} {
		if got := percentile(times[:c[0]], c[1]); int(got) != c[2] {
			t.Errorf("percentile %d of 1 to %d is %d, want %d", c[1], c[0], got, c[2])
		}
	}
}

// On the CPU every node is one that would have fallen back, so this reads the runtime's real profiles.
func TestFallbacksAreFoundInRealProfiles(t *testing.T) {
	config := engine.Config{Model: enginetest.Miniature(t), Device: "cpu", Precision: "fp32", ProfileDir: t.TempDir()}
	v, err := Check(t.Context(), config, Load{Cameras: 2, Objects: 2, Frames: 3}, nil)
	if err != nil || v.MinIoU != 1 || !v.Passed() {
		t.Fatalf("got %+v, %v", v, err)
	}
	nodes, err := fallbacks(os.DirFS(config.ProfileDir))
	if err != nil || nodes["memorize memory"] != "Add" {
		t.Errorf("got %d nodes without the last of memorize, %v", len(nodes), err)
	}
}

func TestFallbacksLeaveOutTheGPUsNodes(t *testing.T) {
	nodes, err := fallbacks(fstest.MapFS{"track-4_date.json": {Data: []byte(`[
		{"name":"model_run","args":{}},
		{"name":"Gemm_1_kernel_time","args":{"op_name":"Gemm","provider":"CUDAExecutionProvider"}},
		{"name":"Memcpy_kernel_time","args":{"op_name":"MemcpyToHost","provider":"CUDAExecutionProvider"}},
		{"name":"Resize_2_kernel_time","args":{"op_name":"Resize","provider":"CPUExecutionProvider"}}]`)}})
	if want := map[string]string{"track Memcpy": "MemcpyToHost", "track Resize_2": "Resize"}; err != nil || !maps.Equal(nodes, want) {
		t.Errorf("got %v, %v", nodes, err)
	}
}

// The CPU has no rungs, so this shows only that each is opened, compared and timed, and reported as not in use.
func TestEveryRungIsReported(t *testing.T) {
	config, load := engine.Config{Model: enginetest.Miniature(t), Device: "cpu", MaxObjects: 1}, Load{Cameras: 1, Objects: 1, Frames: 2}
	want, _, err := record(t.Context(), config, load, nil)
	if err != nil {
		t.Fatal(err)
	}
	rungs, err := climb(t.Context(), config, load, Load{Cameras: 3, Objects: 1, WarmUp: 1, Frames: 1}, want, nil)
	if err != nil || len(rungs) != 1+len(engine.Rungs()) {
		t.Fatalf("got %+v, %v", rungs, err)
	}
	for i, r := range rungs {
		if r.Name != append([]string{"plain"}, engine.Rungs()...)[i] || r.MeanIoU != 1 || r.Cameras != 3 || r.FramesPerSecond <= 0 || r.InUse != (i == 0) {
			t.Errorf("rung %d is %+v", i, r)
		}
	}
	config.Model = t.TempDir()
	if rungs, err := climb(t.Context(), config, load, load, want, nil); err != nil || len(rungs[0].Notes) != 1 || rungs[0].InUse {
		t.Errorf("rungs that cannot be opened gave %+v, %v", rungs, err)
	}
}
