package packaging_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"masktrack/engine/enginetest"
)

func TestTheReferenceIsWhatThePluginSays(t *testing.T) {
	run(t, enginetest.Root(t), "scripts/reference", "--check")
}

func TestTheReferenceHasWhatAnElementSetsInItsBaseClass(t *testing.T) {
	wantText(t, "the reference", read(t, enginetest.Root(t), "docs/reference.md"), "| `max-reorder` | integer, from 0 | 0 |")
}

func TestAnOutdatedReferenceIsNoticed(t *testing.T) {
	root, copied := enginetest.Root(t), t.TempDir()
	run(t, root, "cp", "--recursive", "scripts", "docs", copied)
	run(t, root, "ln", "--symbolic", filepath.Join(root, "build"), copied)
	outdated := strings.Replace(read(t, root, "docs/reference.md"), "`max-objects`", "`most-objects`", 1)
	if err := os.WriteFile(filepath.Join(copied, "docs/reference.md"), []byte(outdated), 0o644); err != nil {
		t.Fatal(err)
	}
	output, err := exec.Command(filepath.Join(copied, "scripts/reference"), "--check").CombinedOutput()
	if err == nil {
		t.Error("the check passes")
	}
	wantText(t, "the complaint", string(output), "\n+| `max-objects`", "run scripts/reference")
}
