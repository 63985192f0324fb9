//go:build !nogstreamer

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
	"masktrack/internal/cliptest"
)

const hostile = "a\"b' <c>&amp; ]]>: #[d], {e}\\\n\t猫\u2028%s"

func painted(on func(x, y int) bool) *mask.Mask {
	pix := make([]byte, cliptest.Width*cliptest.Height)
	for i := range pix {
		if on(i%cliptest.Width, i/cliptest.Width) {
			pix[i] = 1
		}
	}
	return mask.New(image.Rect(0, 0, cliptest.Width, cliptest.Height), pix)
}

// tracked is a result line for a frame of cliptest's video.
func tracked(n int, objects ...mask.Object) mask.Frame {
	return mask.Frame{
		Camera: "door", Number: int64(n), PTS: time.Duration(n) * 40 * time.Millisecond, Width: cliptest.Width, Height: cliptest.Height,
		State: mask.Tracked, TrackedFrame: int64(n), Objects: objects,
	}
}

func linesText(frames ...mask.Frame) (text []byte) {
	for _, f := range frames {
		text = append(f.AppendJSON(text), '\n')
	}
	return text
}

// awkwardScene has six frames. The third is stale, and the fourth has nothing on it.
func awkwardScene() (frames []mask.Frame) {
	for n := range 6 {
		ring := mask.Object{ID: 1, Name: "tyre-1", Class: hostile, Score: 0.5, Mask: painted(func(x, y int) bool {
			d := math.Hypot(float64(x-40-n), float64(y-40))
			return d < 30 && d > 14
		})}
		pieces := mask.Object{ID: 2, Name: "no", Mask: mask.Union(filled(image.Rect(100, 0, 120, 20+n)), filled(image.Rect(125, 0, cliptest.Width, 30)))}
		speck := mask.Object{ID: 7, Name: "object-7", Mask: filled(image.Rect(cliptest.Width-1, cliptest.Height-1, cliptest.Width, cliptest.Height))}
		hidden := mask.Object{ID: 2, Name: "no"}
		named := mask.Object{ID: 300, Name: hostile, Class: "1e3", Mask: filled(image.Rect(0, 80, 9, 90))}
		frames = append(frames, tracked(n, [][]mask.Object{{ring, pieces, speck}, {ring, hidden}, nil, {hidden}, {ring, pieces}, {pieces, named}}[n]...))
	}
	frames[2].State, frames[2].TrackedFrame = mask.Stale, -1
	return frames
}

// A sighting is an object on a frame, as a consumer has loaded it.
type sighting struct {
	Frame       int
	ID          *int
	Name, Class *string
	Box         [4]float64
	Mask        *mask.RLE
}

func TestExportsOpenInTheirConsumers(t *testing.T) {
	root := enginetest.Root(t)
	d, scene := exportDesk(t), awkwardScene()
	var boxes []mask.Frame
	for _, f := range scene {
		boxes = append(boxes, f.WithoutMasks())
	}
	clips := map[string]struct {
		scene  []mask.Frame
		frames int
	}{"whole": {scene, 6}, "boxes": {boxes, 6}, "longer": {scene, 8}}
	args := []string{filepath.Join(root, "cmd/masktrack/testdata/consumers.py")}
	for name, clip := range clips {
		d.track(0, "did not see 1 of the 6 frames.*1 done", cliptest.Write(t, name+".jsonl", linesText(clip.scene...)),
			"--format=coco,yolo,mot,cvat", "--video", cliptest.Video(t, name+".mp4", clip.frames, mp4))
		args = append(args, "exports/"+name, fmt.Sprint(clip.frames))
	}
	var complaints bytes.Buffer
	python := exec.Command(filepath.Join(root, ".deps/consumers/bin/python"), args...)
	python.Stderr = &complaints
	out, err := python.Output()
	if err != nil {
		t.Fatalf("the consumers, which scripts/test installs: %v\n%s", err, &complaints)
	}
	var seen map[string]map[string][]sighting
	must(t, json.Unmarshal(out, &seen))

	classes := map[int]string{1: hostile, 2: "no", 7: "object", 300: "1e3"}
	for name, clip := range clips {
		// The fields that each has, and how far off it may be: by id in the mask's pixels, and in a box's edges.
		for consumer, c := range map[string]struct {
			fields string
			pixels map[int]int
			edges  float64
		}{
			"pycocotools_coco": {"id class mask", nil, 0},
			"supervision_coco": {"class mask", nil, 0},
			"supervision_yolo": {"class mask", map[int]int{2: 5}, 0.63}, // the line between the pieces; places within pixels
			"trackeval_mot":    {"id", nil, 0},
			"datumaro_cvat":    {"id name class mask", map[int]int{1: 110}, 1}, // the ring, of 2,200 pixels, is simplified
		} {
			rest := seen["exports/"+name][consumer]
			for _, f := range clip.scene {
				for _, o := range f.Objects {
					if o.Mask == nil {
						continue
					}
					box := [4]int{o.Mask.Box.Min.X, o.Mask.Box.Min.Y, o.Mask.Box.Max.X, o.Mask.Box.Max.Y}
					i := slices.IndexFunc(rest, func(s sighting) bool {
						off := 0.0
						for k, edge := range box {
							off = max(off, math.Abs(s.Box[k]-float64(edge)))
						}
						return s.Frame == int(f.Number) && off <= c.edges
					})
					if i < 0 {
						t.Fatalf("%s, %s: nothing is at %v on frame %d, in %+v", name, consumer, box, f.Number, rest)
					}
					s, has := rest[i], func(field string) bool { return strings.Contains(c.fields, field) }
					rest = slices.Delete(rest, i, i+1)
					if has("id") && *s.ID != o.ID || has("name") && *s.Name != o.Name || has("class") && *s.Class != classes[o.ID] {
						t.Errorf("%s, %s: object %d on frame %d is %s", name, consumer, o.ID, f.Number, asJSON(s))
					}
					if (s.Mask != nil) != (has("mask") && !o.BoxOnly) {
						t.Errorf("%s, %s: object %d has the mask %v", name, consumer, o.ID, s.Mask)
					} else if s.Mask != nil {
						m, err := s.Mask.Mask()
						must(t, err)
						if wrong := 2*mask.Union(m, o.Mask).Area - m.Area - o.Mask.Area; wrong > c.pixels[o.ID] {
							t.Errorf("%s, %s: %d pixels of object %d are wrong on frame %d", name, consumer, wrong, o.ID, f.Number)
						}
					}
				}
			}
			if len(rest) > 0 {
				t.Errorf("%s, %s: it also sees %s", name, consumer, asJSON(rest))
			}
		}
	}
}

func asJSON(v any) []byte {
	text, _ := json.Marshal(v)
	return text
}
