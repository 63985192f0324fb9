package packaging_test

import (
	"regexp"
	"testing"

	"masktrack/engine/enginetest"
	"masktrack/internal/version"
)

func TestTheScriptsAndTheChangelogHaveTheVersion(t *testing.T) {
	root := enginetest.Root(t)
	if got := run(t, root, "scripts/version"); got != version.Number {
		t.Errorf("scripts/version prints %q, want %q", got, version.Number)
	}
	if got := regexp.MustCompile(`(?m)^## \d.*`).FindString(read(t, root, "CHANGELOG.md")); got != "## "+version.Number {
		t.Errorf("the changelog's newest release is %q, want %s", got, version.Number)
	}
}
