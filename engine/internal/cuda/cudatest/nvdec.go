package cudatest

import (
	_ "embed"
	"os"
	"path/filepath"
	"testing"
)

var (
	//go:embed testdata/gstreamer.c
	gstreamerSource string
	//go:embed testdata/nvdec.c
	nvdecSource string
)

// NewMachineWithNVDEC builds a driver that GStreamer can load too, and beside it a stand-in for NVIDIA's decoding library.
// GStreamer takes a device's handle for its index, as it is in NVIDIA's driver.
func NewMachineWithNVDEC(tb testing.TB) Machine {
	m := Machine{compile(tb, "#define FIRST_DEVICE 0\n"+driverSource+gstreamerSource+nvdecSource)}
	if err := os.Symlink(m.Library, filepath.Join(filepath.Dir(m.Library), "libnvcuvid.so.1")); err != nil {
		tb.Fatal(err)
	}
	return m
}

// GStreamerCounts are what GStreamer has asked of a Machine with NVDEC so far.
type GStreamerCounts struct {
	Contexts  int    // that it has made for itself
	Downloads int    // of planes to the host, by a decoder or by a map
	Decoded   [2]int // pictures, in each GPU's primary context
}

// GStreamer returns those.
func (m Machine) GStreamer() GStreamerCounts {
	count := func(which uintptr) int { return int(m.call("stand_in_gstreamer_count", which, 0, nil)) }
	return GStreamerCounts{count(0), count(1), [2]int{count(2), count(3)}}
}
