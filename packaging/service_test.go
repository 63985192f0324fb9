package packaging_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"masktrack/engine/enginetest"
)

func TestTheServiceIsValidAndConfined(t *testing.T) {
	_, err := exec.LookPath("systemd-analyze")
	need(t, "systemd-analyze", err == nil)
	build, unit := filepath.Join(enginetest.Root(t), "build"), filepath.Join(t.TempDir(), "masktrack.service")
	text := strings.Replace(read(t, enginetest.Root(t), "packaging/masktrack.service.in"), "@bindir@", build, 1)
	if err := os.WriteFile(unit, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	// An unknown setting is only a warning.
	if output, err := exec.Command("systemd-analyze", "verify", unit).CombinedOutput(); err != nil || strings.Contains(string(output), "masktrack") {
		t.Errorf("%v: %s", err, output)
	}
	run(t, "", "systemd-analyze", "security", "--offline=true", "--threshold=20", unit)
}
