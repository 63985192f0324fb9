package enginetest

import (
	"os"
	"testing"

	"masktrack/engine/internal/ort"
)

// HasOpenVINO loads the runtime, and reports whether it is Intel's build.
func HasOpenVINO(tb testing.TB) bool {
	tb.Helper()
	Runtime(tb)
	library, _ := ort.Load() // Runtime has seen to its error
	return library.HasOpenVINO()
}

// OpenVINO skips the test unless the runtime is Intel's build, or fails it when CI is true. A process has one runtime,
// so scripts/test runs the tests whose names start with TestOpenVINO on their own.
func OpenVINO(tb testing.TB) {
	tb.Helper()
	if HasOpenVINO(tb) {
		return
	}
	if os.Getenv("CI") == "true" {
		tb.Fatalf("CI needs %s to name Intel's build of the runtime", ort.LibraryVariable)
	}
	tb.Skipf("SKIPPED because %s does not name Intel's build of the runtime", ort.LibraryVariable)
}
