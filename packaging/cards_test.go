package packaging_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"masktrack/engine/enginetest"
)

// standIn puts a shell script first on the path until the test ends.
func standIn(t *testing.T, name, script string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
}

// inScript runs a line of shell as a script of that checkout would, with one of its libraries.
func inScript(t *testing.T, checkout, library, line string, args ...string) (printed, said string, err error) {
	t.Helper()
	var stderr strings.Builder
	line = "source scripts/lib/common.sh; source scripts/lib/" + library + "; " + line
	cmd := exec.CommandContext(t.Context(), "bash", append([]string{"-c", line, "script"}, args...)...)
	cmd.Dir, cmd.Stderr, cmd.Env = checkout, &stderr, append(os.Environ(), "SUDO_USER=")
	stdout, err := cmd.Output()
	return strings.TrimSpace(string(stdout)), stderr.String(), err
}

// Like the real one, it complains on its standard output.
const nvidiaSMI = `[ -n "$DRIVER" ] || { echo "NVIDIA-SMI has failed"; exit 9; }
case "$*" in
  '--query-gpu=driver_version --format=csv,noheader') echo "$CARDS" | sed "s/.*/$DRIVER/" ;;
  '--query-gpu=compute_cap,name --format=csv,noheader') [ "${DRIVER%%.*}" -ge 510 ] && echo "$CARDS" ;;
  *) exit 2 ;;
esac`

func TestTheRuntimeIsChosenByCardsAndDriver(t *testing.T) {
	const intel, arm = "x86_64", "aarch64"
	root := enginetest.Root(t)
	standIn(t, "nvidia-smi", nvidiaSMI)
	standIn(t, "uname", `echo "$MACHINE"`)
	for _, c := range []struct{ machine, driver, cards, build, says string }{
		{intel, "580.65.06", "7.5, Tesla T4", "cuda13", ""},
		{intel, "580.65.06", "8.9, NVIDIA L4\n9.0, NVIDIA H100\n12.0, NVIDIA GeForce RTX 5090", "cuda13", ""},
		{intel, "579.1", "8.9, NVIDIA L4", "cuda12", ""},
		{intel, "525.60.13", "8.6, NVIDIA A10", "cuda12", ""},
		{intel, "580.65.06", "6.1, NVIDIA GeForce GTX 1080", "cuda12", "GTX 1080, of compute capability 6.1, needs a cuDNN before 9.11"},
		{intel, "580.65.06", "8.0, NVIDIA A100\n7.0, Tesla V100", "cuda12", "V100, of compute capability 7.0, needs a cuDNN before 9.11"},
		{intel, "580.65.06", "10.0, NVIDIA B200", "cuda12", "first start slow"},
		{intel, "570.26", "12.0, NVIDIA GeForce RTX 5090", "cuda12", "first start slow"},
		{intel, "565.57", "10.0, NVIDIA B200", "cpu", "Update NVIDIA's driver from 565"},
		{intel, "580.65.06", "5.2, Tesla M40", "cpu", "Tesla M40, of compute capability 5.2, cannot be used. No build"},
		{intel, "580.65.06", "5.0, Quadro K620\n8.6, NVIDIA A10", "cuda13", "K620, of compute capability 5.0, cannot be used. No build of ONNX Runtime has kernels for it. Leave it out of CUDA_VISIBLE_DEVICES"},
		{intel, "580.65.06", "[N/A], Graphics Device", "cpu", "cannot be used"},
		{intel, "470.256.02", "7.5, Tesla T4", "cpu", "driver 470 is too old"},
		{intel, "", "", "cpu", "no working card"},
		{arm, "580.65.06", "9.0, NVIDIA GH200\n10.3, NVIDIA GB300\n12.1, NVIDIA GB10", "cuda13", ""},
		{arm, "570.26", "9.0, NVIDIA GH200", "cpu", "Update NVIDIA's driver from 570"},
		{arm, "580.65.06", "7.5, NVIDIA T4G", "cpu", "No build"},
		{arm, "580.65.06", "8.0, NVIDIA A100", "cpu", "No build"},
	} {
		t.Setenv("MACHINE", c.machine)
		t.Setenv("DRIVER", c.driver)
		t.Setenv("CARDS", c.cards)
		build, said, err := inScript(t, root, "cards.sh", "runtime_flavour")
		if err != nil || build != c.build || !strings.Contains(said, c.says) || c.says == "" && said != "" ||
			strings.Contains(said, "for the CPU") != (build == "cpu") {
			t.Errorf("%q: got %s (%v), and was told %q", c, build, err, said)
		}
	}
}
