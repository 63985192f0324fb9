package overlay

import (
	"image"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/font/opentype"

	"masktrack/engine/mask"
)

func TestTagText(t *testing.T) {
	face, err := opentype.NewFace(tagFont(), &opentype.FaceOptions{Size: 12, DPI: 72})
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		name  string
		width int
		want  string
	}{
		{"dog", 500, "dog"},
		{"Ærø собака σκύλος", 500, "Ærø собака σκύλος"},
		{"a\nb\x1bc", 500, "a b c"},
		{"", 500, "#7"},
		{"犬 a", 500, "#7 ? a"},
		{strings.Repeat("i", 32), 500, strings.Repeat("i", 32)},
		{strings.Repeat("i", 1000), 500, strings.Repeat("i", 32) + "…"},
		{"0123456789", 42, "0123…"},
		{"0123456789", -5, "0…"},
	} {
		if got := tagText(face, 7, test.name, test.width); got != test.want {
			t.Errorf("%.20q in %d pixels: got %q, want %q", test.name, test.width, got, test.want)
		}
	}
}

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
		if got := placeTag(image.Pt(40, 14), test.mask, image.Rect(0, 0, 101, 80)); got != test.want {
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

func TestTagCacheReusesAndIsBounded(t *testing.T) {
	var cache tagCache
	for id := range 2 * maxCachedTags {
		key := tagKey{id, "a", 640, 480}
		if first := cache.get(key); cache.get(key) != first {
			t.Fatalf("tag %d was rendered twice", id)
		}
		if len(cache) > maxCachedTags {
			t.Fatalf("the cache holds %d tags", len(cache))
		}
	}
}
