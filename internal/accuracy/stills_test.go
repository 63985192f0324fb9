package accuracy

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/draw"
	"image/jpeg"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
)

const stillWidth, stillHeight = 854, 480

// A record is a command, and the masks that testdata/stills.py got for it.
type record struct {
	Command command.Command
	Masks   []command.Finding
}

func check[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
		return value
	}
}

func openEngine(tb testing.TB, search string) *engine.Engine {
	e := check(engine.Open(tb.Context(), engine.Config{Model: enginetest.RealModel(tb), Device: "cpu", Search: search, MaxObjects: 1}))(tb)
	tb.Cleanup(e.Close)
	return e
}

func encode(tb testing.TB, e *engine.Engine, picture engine.Picture) *engine.Still {
	return check(e.Encode(tb.Context(), picture, stillWidth, stillHeight))(tb)
}

var savedStreet = flag.String("save-street", "", "write the photo's pixels to this PNG file, for testdata/stills.py")

// street is a crowded photo. The generator is given these very pixels: JPEG decoders differ by enough to tip the masks
// whose stability is near the threshold.
func street(tb testing.TB) engine.Picture {
	data := check(os.ReadFile(enginetest.Shared(tb, "davis/JPEGImages/480p/scooter-black/00000.jpg")))(tb)
	photo := image.NewRGBA(image.Rect(0, 0, stillWidth, stillHeight))
	draw.Draw(photo, photo.Rect, check(jpeg.Decode(bytes.NewReader(data)))(tb), image.Point{}, draw.Src)
	if *savedStreet != "" {
		file := check(os.Create(*savedStreet))(tb)
		if err := errors.Join(png.Encode(file, photo), file.Close()); err != nil {
			tb.Fatal(err)
		}
	}
	return engine.ImagePicture(photo)
}

// scene is that of testdata/reference.py, drawn at the model's size so that both sides get the same pixels.
type scene struct{}

func (scene) Scale(dst []byte, size, _ int, _ image.Rectangle) error {
	for i := range size * size {
		x, y := i%size, i/size
		rgb := [3]byte{byte(40 + (x*7+y*3)%32), byte(70 + y*80/size), byte(90 + (x/16+y/16)%2*30)}
		if dx, dy := x-size*24/64, y-size/2; dx*dx+dy*dy < (size/6)*(size/6) {
			rgb = [3]byte{byte(240 - y%16), byte(160 + x*40/size), 40}
		}
		copy(dst[3*i:], rgb[:])
	}
	return nil
}

func readRecords(tb testing.TB) (records []record) {
	for line := range bytes.Lines(check(os.ReadFile(filepath.Join(enginetest.Root(tb), "testdata", "stills.jsonl")))(tb)) {
		var r record
		if err := json.Unmarshal(line, &r); err != nil {
			tb.Fatal(err)
		}
		records = append(records, r)
	}
	if len(records) == 0 {
		tb.Fatal("the reference has no cases")
	}
	return records
}

func TestStillsAgreeWithTheReferences(t *testing.T) {
	e := openEngine(t, "whole")
	drawn := encode(t, e, scene{})
	var photo *engine.Still
	for i, r := range readRecords(t) {
		t.Run(fmt.Sprint(r.Command.Op, "-", i), func(t *testing.T) {
			if r.Command.Op != command.Everything {
				compareWithTransformers(t, drawn, r)
				return
			}
			if photo == nil {
				photo = encode(t, e, street(t))
			}
			compareWithGenerator(t, photo, r)
		})
	}
}

func compareWithTransformers(t *testing.T, still *engine.Still, r record) {
	got := check(still.Prompt(t.Context(), check(r.Command.Prompt(stillWidth, stillHeight))(t)))(t)[0].Candidates
	if len(got) != len(r.Masks) {
		t.Fatalf("got %d candidates, want %d", len(got), len(r.Masks))
	}
	for i, want := range r.Masks {
		m, b := got[i].Mask, want.Box
		if m == nil {
			t.Fatalf("candidate %d is empty", i)
		}
		if m.Box != image.Rect(b[0], b[1], b[2], b[3]) || math.Abs(float64(m.Area)/float64(want.Area)-1) > 1e-3 || math.Abs(float64(got[i].Quality-want.Quality)) > 1e-3 {
			t.Errorf("candidate %d has %d pixels in %v and quality %v, want %d in %v and %v", i, m.Area, m.Box, got[i].Quality, want.Area, b, want.Quality)
		}
	}
}

func compareWithGenerator(t *testing.T, still *engine.Still, r record) {
	if r.Command.Options.Grid > 10 && !enginetest.Long() {
		t.Skip("a fine grid is for scripts/test --long")
	}
	got := check(still.Everything(t.Context(), r.Command.Options))(t)
	n := matched(t, got, r.Masks)
	t.Logf("%d of the generator's %d masks are among our %d", n, len(r.Masks), len(got))
	if n == 0 || 10*n < 9*len(r.Masks) || 10*n < 9*len(got) {
		t.Error("want nine tenths of both")
	}
}

// matched counts those of their masks that ours have at an IoU of 0.9.
func matched(tb testing.TB, ours []engine.Candidate, theirs []command.Finding) (n int) {
	for _, f := range theirs {
		want := check(f.Mask.Mask())(tb)
		if slices.ContainsFunc(ours, func(c engine.Candidate) bool { return mask.IoU(c.Mask, want) >= 0.9 }) {
			n++
		}
	}
	return n
}

// BenchmarkSecondPrompt gives the cost of a click on a kept embedding as a share of that of a click on a new picture.
func BenchmarkSecondPrompt(b *testing.B) {
	click := command.Prompt{Points: []command.Point{{X: 615, Y: 215}}}
	for _, search := range []string{"whole", "auto"} {
		b.Run(search, func(b *testing.B) {
			e, picture := openEngine(b, search), street(b)
			both := func() (first, second time.Duration) {
				start := time.Now()
				still := encode(b, e, picture)
				defer still.Close()
				check(still.Prompt(b.Context(), click))(b)
				first = time.Since(start)
				check(still.Prompt(b.Context(), click))(b)
				return first, time.Since(start) - first
			}
			both() // prepares the graphs, which would flatter the ratio
			var first, second time.Duration
			for b.Loop() {
				f, s := both()
				first, second = first+f, second+s
			}
			b.ReportMetric(1000*first.Seconds()/float64(b.N), "first-ms")
			b.ReportMetric(1000*second.Seconds()/float64(b.N), "second-ms")
			b.ReportMetric(second.Seconds()/first.Seconds(), "second/first")
		})
	}
}

// BenchmarkEverything includes encoding the picture, as the times from testdata/stills.py do.
func BenchmarkEverything(b *testing.B) {
	for _, search := range []string{"whole", "auto"} {
		for _, r := range readRecords(b) {
			o := r.Command.Options
			if o.Grid == 0 || o.Quality != nil {
				continue
			}
			b.Run(fmt.Sprint(search, "-", o.Grid), func(b *testing.B) {
				e, picture := openEngine(b, search), street(b)
				var found []engine.Candidate
				for b.Loop() {
					still := encode(b, e, picture)
					found = check(still.Everything(b.Context(), o))(b)
					still.Close()
				}
				b.ReportMetric(float64(len(found)), "masks")
				b.ReportMetric(float64(len(r.Masks)), "generator's")
				b.ReportMetric(float64(matched(b, found, r.Masks)), "matched")
			})
		}
	}
}
