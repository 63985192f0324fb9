package overlay

import (
	"bytes"
	"image"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"masktrack/engine/mask"
	"masktrack/overlay/internal/label"
)

func TestPlaceTag(t *testing.T) {
	for _, test := range []struct {
		name string
		mask *mask.Mask
		want image.Point
	}{
		{"above the mask", rectangle(40, 30, 60, 50), image.Pt(30, 16)},
		{"at the top left", rectangle(-5, -5, 5, 5), image.Pt(0, 0)},
		{"at the bottom right", rectangle(95, 75, 120, 90), image.Pt(60, 60)},
	} {
		if got := placeTag(image.Pt(40, 14), image.Pt(summit(test.mask)-20, test.mask.Box.Min.Y), image.Rect(0, 0, 101, 80)); got != test.want {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}

func TestTagShowsTextOnTheObjectsColor(t *testing.T) {
	for _, format := range formats {
		pic, _ := newPicture(format, 321, 1081)
		new(Painter).Draw(pic, []mask.Object{{ID: 1, Name: "HH", Mask: rectangle(100, 100, 200, 200)}}, Style{Names: true})
		channel := 0 // the one in which white differs from red
		if !pic.YUV {
			channel = 1
		}
		var row []uint32
		for x := range pic.Width {
			row = append(row, sample(pic, channel, x, 90))
		}
		paper, text := pic.ink(objectColor(1))[channel], pic.ink(white)[channel]
		if !slices.Contains(row, paper) || !slices.Contains(row, text) {
			t.Errorf("%s: want levels %d and %d in the row above the mask, got %v", format, paper, text, row[120:180])
		}
	}
}

func TestTagCoversAPictureSmallerThanItself(t *testing.T) {
	for _, format := range formats {
		pic, _ := newPicture(format, 3, 1)
		new(Painter).Draw(pic, []mask.Object{{ID: 2, Name: "dog", Mask: rectangle(0, 0, 1, 1)}}, DefaultStyle())
		if got, want := sample(pic, 0, 2, 0), pic.ink(objectColor(2))[0]; got != want {
			t.Errorf("%s: got level %d, want %d", format, got, want)
		}
	}
}

func TestTagCacheKeepsWhatIsInUse(t *testing.T) {
	var cache tagCache
	get := func(id int) *image.Alpha {
		return cache.get(label.Label{ID: id, Name: "a", Size: 11, MaxWidth: 640}, true)
	}
	lasting := get(-1)
	for id := range 2 * maxCachedTags {
		cache.picture++
		if get(id); get(-1) != lasting || len(cache.tags) > maxCachedTags {
			t.Fatalf("after %d pictures the cache holds %d tags, or has lost one in use", id, len(cache.tags))
		}
	}
}

func TestWaitingForFonts(t *testing.T) {
	defer func(was func(label.Label) *image.Alpha) { withSystemFonts = was }(withSystemFonts)
	withSystemFonts = func(l label.Label) *image.Alpha {
		time.Sleep(time.Second)
		l.Name = "loaded"
		text, _ := l.Quick()
		return text
	}
	draw := func(p *Painter, name string) []byte {
		pic, memory := newPicture("GRAY8", 100, 40)
		p.Draw(pic, []mask.Object{{ID: 7, Name: name, Mask: rectangle(40, 30, 60, 40)}}, DefaultStyle())
		return memory
	}
	synctest.Test(t, func(t *testing.T) {
		live, start := &Painter{Live: true}, time.Now()
		if !bytes.Equal(draw(live, "犬"), draw(live, "#7 ?")) || time.Since(start) != 0 {
			t.Errorf("a live painter does not show the id at once; it took %v", time.Since(start))
		}
		time.Sleep(2 * time.Second)
		if !bytes.Equal(draw(live, "犬"), draw(live, "loaded")) {
			t.Error("a live painter does not take the name up once it is there")
		}
		if !bytes.Equal(draw(new(Painter), "犬"), draw(live, "loaded")) {
			t.Error("a painter that may wait does not show the name on its first picture")
		}
	})
}
