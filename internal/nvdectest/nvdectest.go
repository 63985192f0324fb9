// Package nvdectest runs tests on GStreamer's own NVIDIA decoders and libgstcuda, over stand-ins for NVIDIA's libraries.
// GStreamer binds to a driver once, so those tests run in a child process.
package nvdectest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"masktrack/engine/enginetest"
)

const driverVariable = "MASKTRACK_TEST_DRIVER"

// plugins are all that the child sees, so that its registry is quickly made.
var plugins = []string{
	"coreelements", "coretracers", "app", "typefindfunctions", "playback", "videoconvertscale", "videofilter", "videotestsrc",
	"isomp4", "matroska", "videoparsersbad", "jpeg", "openh264", "nvcodec",
}

// GPU gives a test in the child its stand-in. In any other process it skips the test.
func GPU(t *testing.T) enginetest.GPU {
	t.Helper()
	if os.Getenv(driverVariable) == "" {
		t.Skip("this runs in a child process, which another test starts")
	}
	return enginetest.UseGPU(t, enginetest.GPU{Library: os.Getenv(driverVariable)})
}

// Run runs the tests whose names start with a prefix in a child, on the GStreamer that is installed under a folder, or with
// none the system's. They get more variables in their environment.
func Run(t *testing.T, prefix, gstreamer string, variables ...string) {
	t.Helper()
	system, err := exec.Command("pkg-config", "--variable=pluginsdir", "gstreamer-1.0").Output()
	if err != nil {
		t.Fatal(err)
	}
	gpu, folder := enginetest.BuildGPUWithNVDEC(t), t.TempDir()
	libraries := filepath.Dir(gpu.Library)
	if gstreamer != "" {
		libraries += ":" + filepath.Join(gstreamer, "lib")
	}
	for _, name := range plugins {
		name = "libgst" + name + ".so"
		path := filepath.Join(gstreamer, "lib", "gstreamer-1.0", name)
		if _, err := os.Stat(path); err != nil || gstreamer == "" {
			path = filepath.Join(strings.TrimSpace(string(system)), name)
		}
		if err := os.Symlink(path, filepath.Join(folder, name)); err != nil {
			t.Fatal(err)
		}
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run", "^"+prefix)
	child.Env = append(os.Environ(), driverVariable+"="+gpu.Library, "LD_LIBRARY_PATH="+libraries, "GST_PLUGIN_PATH=",
		"GST_PLUGIN_SYSTEM_PATH="+folder, "GST_REGISTRY="+filepath.Join(folder, "registry.bin"),
		"GST_GL_WINDOW=none", "GST_GL_PLATFORM=none", // or each decoder looks for a display
		"GST_USE_NV_STATELESS_CODEC=h265") // on 1.22, since the stand-in's parser knows only H.264
	child.Env = append(child.Env, variables...)
	out, err := child.CombinedOutput()
	if text := string(out); err != nil || !strings.Contains(text, "--- PASS: "+prefix) {
		t.Fatalf("%v\n%s", err, text)
	}
	t.Logf("%s", out)
}
