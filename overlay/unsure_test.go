package overlay

import (
	"image"
	"testing"
	"time"

	"masktrack/engine/mask"
)

// hiddenBy gives the pixels of a white picture of 100×60 that a result blacks out.
func hiddenBy(result mask.Frame, failOpen bool, spared ...mask.Object) (hidden func(x, y int) bool, count int) {
	pic, _ := newPicture(formats[0], 100, 60)
	eachSample(pic, func(i, x, y int) { setSample(pic, i, x, y, 200<<(pic.Depth-8)) })
	result.Width, result.Height = pic.Width, pic.Height
	privacy := DefaultPrivacy()
	privacy.Cover, privacy.FailOpen = Blackout, failOpen
	new(Painter).Hide(pic, result, privacy, spared...)
	hidden = func(x, y int) bool { return sample(pic, 0, x, y) != 200<<(pic.Depth-8) }
	for i := range pic.Width * pic.Height {
		if hidden(i%pic.Width, i/pic.Width) {
			count++
		}
	}
	return hidden, count
}

func TestUnsurePlacesAreHidden(t *testing.T) {
	const all, place = 100 * 60, 22 * 22
	changed := []mask.Unsure{{Cause: mask.Changed, Box: image.Rect(11, 11, 31, 31)}}
	starting := []mask.Unsure{{Cause: mask.Starting, Box: image.Rect(0, 0, 100, 60)}}
	for name, c := range map[string]struct {
		result   mask.Frame
		failOpen bool
		want     int
	}{
		"with their margin":           {mask.Frame{State: mask.Tracked, Unsure: changed}, false, place},
		"also when failing open":      {mask.Frame{State: mask.Tracked, Unsure: changed}, true, place},
		"held, and so grown":          {mask.Frame{State: mask.Held, Age: 40 * time.Millisecond, Unsure: changed}, false, 26 * 26},
		"held, but watched":           {mask.Frame{State: mask.Held, Age: time.Second, Unsure: changed, Watched: true}, false, place},
		"held for an unknown time":    {mask.Frame{State: mask.Held, Unsure: changed}, false, all},
		"stale":                       {mask.Frame{State: mask.Stale, Unsure: changed}, false, all},
		"stale, but watched":          {mask.Frame{State: mask.Stale, Unsure: changed, Watched: true}, false, place},
		"in a state that is unknown":  {mask.Frame{State: "new", Watched: true}, false, all},
		"before a look":               {mask.Frame{State: mask.Tracked, Unsure: starting}, false, all},
		"before a look, failing open": {mask.Frame{State: mask.Tracked, Unsure: starting}, true, 0},
	} {
		if _, got := hiddenBy(c.result, c.failOpen); got != c.want {
			t.Errorf("%s: %d pixels are hidden, want %d", name, got, c.want)
		}
	}
}

func TestOnlyTheOwnPixelsOfASparedObjectShowInAnUnsurePlace(t *testing.T) {
	ring := maskOf(image.Rect(21, 11, 61, 51), func(x, y int) bool { return max(x-20, 20-x, y-20, 20-y) > 8 })
	result := mask.Frame{State: mask.Tracked, Unsure: []mask.Unsure{{Cause: mask.Starting, Box: image.Rect(0, 0, 100, 60)}}}
	hidden, count := hiddenBy(result, false, mask.Object{Mask: ring}, mask.Object{})
	for i := range 100 * 60 {
		if x, y := i%100, i/100; !hidden(x, y) && distanceTo(ring, x, y) > 0 {
			t.Fatalf("pixel %d,%d shows", x, y)
		}
	}
	if shown := 100*60 - count; shown < ring.Area*3/4 {
		t.Errorf("%d of the object's %d pixels show", shown, ring.Area)
	}
	result.State, result.Age, result.Watched = mask.Held, time.Millisecond, true
	if _, count := hiddenBy(result, false, mask.Object{Mask: ring}); count != 100*60 {
		t.Errorf("an old mask leaves %d pixels in the clear", 100*60-count)
	}
}
