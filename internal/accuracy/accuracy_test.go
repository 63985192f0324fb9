package accuracy

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
	"masktrack/internal/eval"
)

var sequences = []string{"blackswan", "horsejump-high", "kite-surf", "libby", "scooter-black"}

// unsteady is an object so small that rounding alone changes its masks.
const unsteady = "kite-surf 2"

// The first frames of all the sequences go through one element at once, so this also shows that cameras do not mix.
func TestMasksAgreeWithTransformers(t *testing.T) {
	boxed := sequences[:2]
	if enginetest.Long() {
		boxed = sequences
	}
	for _, c := range []struct {
		reference  string
		properties string
		sequences  []string
		frames     int
	}{
		{"512-mask", "search=whole input-size=512", sequences, 3},
		{"512-box", "search=whole input-size=512", boxed, 3},
		{"1024-mask", "search=whole input-size=1024", []string{"libby"}, 3},
		{"1024-mask", "search=auto", []string{"blackswan", "libby"}, 4},
	} {
		t.Run(c.reference+" "+c.properties, func(t *testing.T) {
			results := launch(t, c.properties, c.sequences, strings.HasSuffix(c.reference, "box"), c.frames)
			var sum, count float64
			for _, sequence := range c.sequences {
				ours := readMasks(t, filepath.Join(results, sequence))
				theirs := readMasks(t, enginetest.Shared(t, "reference/"+c.reference+"/"+sequence+".jsonl"))
				if len(ours) != c.frames {
					t.Fatalf("%s has %d result lines, want %d", sequence, len(ours), c.frames)
				}
				for n := 1; n < c.frames; n++ { // frame 0 would flatter a mask seed
					for name, want := range theirs[n] {
						if sequence+" "+name != unsteady {
							sum, count = sum+mask.IoU(ours[n][name], want), count+1
						}
					}
				}
			}
			if t.Logf("mean IoU %.4f over %v masks", sum/count, count); !(sum/count >= 0.95) {
				t.Fail()
			}
		})
	}
}

// launch runs gst-launch-1.0, and returns a folder with a file of result lines for each sequence.
func launch(t *testing.T, properties string, sequences []string, boxes bool, frames int) string {
	davis, dir := enginetest.Shared(t, "davis"), t.TempDir()
	args := append([]string{"--quiet", "masktrack", "name=m", "device=cpu", "model=" + enginetest.RealModel(t)}, strings.Fields(properties)...)
	var branches []string
	var commands bytes.Buffer
	clips, err := eval.Find(davis, sequences)
	must(t, err)
	for i, sequence := range sequences {
		args = append(args, fmt.Sprintf("sink_%d::camera=%s", i, sequence))
		branches = append(branches,
			"multifilesrc", "location="+filepath.Join(davis, "JPEGImages/480p", sequence, "%05d.jpg"), fmt.Sprint("num-buffers=", frames),
			"caps=image/jpeg,framerate=24/1", "!", "jpegdec", "!", fmt.Sprint("m.sink_", i),
			fmt.Sprint("m.src_", i), "!", "maskenc", "!", "filesink", "location="+filepath.Join(dir, sequence))
		first, err := clips[i].Labels(0)
		must(t, err)
		for _, cmd := range first.Seeds(boxes) {
			cmd.Camera = sequence
			must(t, json.NewEncoder(&commands).Encode(cmd))
		}
	}
	control := filepath.Join(dir, "commands")
	must(t, os.WriteFile(control, commands.Bytes(), 0o644))
	args = append(append(args, branches...), "filesrc", "location="+control, "!", "m.control")

	gst := exec.CommandContext(t.Context(), "gst-launch-1.0", args...)
	gst.Env = append(os.Environ(), "GST_PLUGIN_PATH="+filepath.Join(enginetest.Root(t), "build"), "G_DEBUG=fatal-criticals")
	if out, err := gst.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return dir
}

// readMasks reads each line's masks by name.
func readMasks(t *testing.T, path string) (frames []map[string]*mask.Mask) {
	for _, objects := range enginetest.ReadObjects(t, path) {
		masks := map[string]*mask.Mask{}
		for _, o := range objects {
			masks[o.Name] = o.Mask
		}
		frames = append(frames, masks)
	}
	return frames
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
