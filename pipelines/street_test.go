package pipelines_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"masktrack/engine/enginetest"
	"masktrack/internal/mot"
)

// This long test measures a table of docs/performance.md. -artifacts keeps the result lines.
func TestStreetPeopleAreFollowed(t *testing.T) {
	const count = 300
	enginetest.NeedLong(t)
	usePlugin(t)
	sequence, err := mot.Open(enginetest.Shared(t, "mot/PETS09-S2L1"))
	if err != nil {
		t.Fatal(err)
	}
	clip, lines := filepath.Join(enginetest.Root(t), ".deps", "clips", "vtest.avi"), filepath.Join(t.ArtifactDir(), "street.jsonl")
	words := fmt.Sprintf("! avidemux ! identity eos-after=%d ! decodebin ! masktrack strict=true search=near input-size=320", count+1) +
		" sink_0::follow=person model=" + enginetest.RealModel(t) + " ! maskenc ! filesink"
	args := slices.Concat([]string{"filesrc", "location=" + clip}, strings.Fields(words), []string{"location=" + lines})
	if output, err := exec.CommandContext(t.Context(), "gst-launch-1.0", args...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	tracks, frames, err := mot.ReadTracks(lines)
	if err != nil || frames != count {
		t.Fatalf("%d result lines, want %d: %v", frames, count, err)
	}
	s := mot.Compare(mot.On(sequence.Labels, 0, count), tracks)
	t.Logf("HOTA %.1f, IDF1 %.1f, MOTA %.1f, %d switches", s.HOTA(), s.IDF1(), s.MOTA(), s.Switches)
	if s.HOTA() < 65 || s.IDF1() < 85 {
		t.Error("want HOTA 65 and IDF1 85")
	}
}
