package detect

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"masktrack/engine/internal/find"
)

func TestTilesCoverTheFrameAndOverlap(t *testing.T) {
	for _, size := range []image.Point{{1920, 1080}, {1081, 1919}, {3, 1}} {
		for n := 2; n <= 8; n++ {
			all := views(size, n)
			tiles := all[1:]
			if len(tiles) != n*n || tiles[0].Union(tiles[n*n-1]) != all[0] || all[0].Size() != size {
				t.Fatalf("%v in %d: %v", size, n, all)
			}
			for i, tile := range tiles {
				beside := i%n == 0 || tiles[i-1].Max.X-tile.Min.X >= tile.Dx()/4-1
				below := i < n || tiles[i-n].Max.Y-tile.Min.Y >= tile.Dy()/4-1
				if tile.Empty() || !tile.In(all[0]) || !beside || !below {
					t.Fatalf("%v in %d: %v", size, n, all)
				}
			}
		}
	}
	for size, want := range map[image.Point]int{{768, 576}: 1, {1280, 720}: 5, {1080, 1920}: 5, {3840, 2160}: 10, {16000, 9000}: 10} {
		if got := len(views(size, 0)); got != want {
			t.Errorf("by default %v has %d views, want %d", size, got, want)
		}
	}
	if all := views(image.Pt(4000, 9), 1); len(all) != 1 {
		t.Errorf("with no tiles, the views are %v", all)
	}
}

// Each view sees just what it shows of two things that stand side by side, and the whole frame only sometimes.
func TestThingsThatTilesCutAreFoundOnceAndWhole(t *testing.T) {
	random, size := rand.New(rand.NewPCG(8, 8)), image.Pt(1920, 1080)
	for range 2000 {
		w, h := 30+random.IntN(800), 30+random.IntN(1000)
		first := image.Rect(0, 0, w, h).Add(image.Pt(random.IntN(size.X-2*w), random.IntN(size.Y-h)))
		things := []image.Rectangle{first, first.Add(image.Pt(w, 0))}
		var all []glimpse
		for _, view := range views(size, 2+random.IntN(4))[random.IntN(2):] {
			for _, thing := range things {
				if b := thing.Intersect(view); !b.Empty() {
					box := [4]float64{float64(b.Min.X), float64(b.Min.Y), float64(b.Max.X), float64(b.Max.Y)}
					all = append(all, glimpsed(find.Detection{Class: "van", Box: box, Confidence: 0.3 + random.Float32()/2}, view, size))
				}
			}
		}
		var got []image.Rectangle
		for _, d := range gather(all, 0.25).Detections {
			got = append(got, image.Rect(int(d.Box[0]), int(d.Box[1]), int(d.Box[2]), int(d.Box[3])))
		}
		if slices.SortFunc(got, func(a, b image.Rectangle) int { return a.Min.X - b.Min.X }); !slices.Equal(got, things) {
			t.Fatalf("got %v, want %v, from %v", got, things, all)
		}
	}
}

func TestAPartThatOneViewSeesIsNoThingButSomeoneInFrontIs(t *testing.T) {
	size := image.Pt(1920, 1080)
	all := views(size, 2)
	seen := func(view int, box ...float64) glimpse {
		return glimpsed(find.Detection{Class: "person", Box: [4]float64(box), Confidence: 0.9}, all[view], size)
	}
	whole, upper := seen(0, 100, 100, 200, 500), seen(1, 100, 100, 200, 250)
	if got := gather([]glimpse{upper, whole}, 0.5); !slices.Equal(got.Detections, []find.Detection{whole.Detection}) || len(got.Unsure) != 1 {
		t.Errorf("a torso: %+v", got)
	}
	if got := gather([]glimpse{upper, whole, seen(1, 100, 100, 200, 500)}, 0.5); len(got.Detections) != 2 {
		t.Errorf("a child in front: %+v", got)
	}
}

func TestATilesBoxIsPlacedOnTheFrame(t *testing.T) {
	c, err := owlCanvas(filled(7), image.Rect(100, 50, 900, 450))
	must(t, err)
	if box, ok := c.place([4]float32{0.5, 0.5 - 0.0625, 0.25, 0.25}); !ok || box != [4]float64{400, 300, 600, 450} {
		t.Errorf("the box is %v, %v", box, ok)
	}
}
