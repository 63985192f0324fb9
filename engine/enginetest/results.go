package enginetest

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"masktrack/engine/mask"
)

// ReadObjects reads the name and mask of each object on each line of a file. It needs no other field, so it takes both
// result lines and the reference's shorter ones.
func ReadObjects(tb testing.TB, path string) (frames [][]mask.Object) {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	for text := range bytes.Lines(data) {
		var line struct {
			Objects []struct {
				Name string
				Mask *mask.RLE
			}
		}
		if err := json.Unmarshal(text, &line); err != nil {
			tb.Fatal(err)
		}
		objects := make([]mask.Object, len(line.Objects))
		for i, o := range line.Objects {
			if objects[i].Name = o.Name; o.Mask != nil {
				if objects[i].Mask, err = o.Mask.Mask(); err != nil {
					tb.Fatal(err)
				}
			}
		}
		frames = append(frames, objects)
	}
	return frames
}
