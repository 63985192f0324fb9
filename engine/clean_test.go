package engine

import (
	"image"
	"reflect"
	"testing"

	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
)

func TestCleaningChangesOnlyWhatIsReported(t *testing.T) {
	e := start(t, Config{}, nil)
	box, other := image.Rect(10, 10, 60, 60), image.Rect(40, 10, 90, 60)
	holed, covered := without(box, image.Rect(20, 20, 23, 23)), filled(image.Rect(12, 12, 16, 16))
	var next *mask.Frame
	for o, want := range map[Options][]*mask.Mask{
		{}:                              {holed, filled(other), covered},
		{FillHoles: 8}:                  {holed, filled(other), covered},
		{FillHoles: 9}:                  {filled(box), filled(other), covered},
		{FillHoles: 9, NoOverlap: true}: {filled(box), without(other, box), nil},
	} {
		c := e.NewCamera("a")
		c.SetOptions(o)
		for i, got := range track(t, c, drawnSeeds(t, holed, filled(other), covered)).Frame.Objects {
			if mask.IoU(got.Mask, want[i]) != 1 {
				t.Errorf("%+v: mask %d has IoU %.3f with what is wanted", o, i, mask.IoU(got.Mask, want[i]))
			}
		}
		c.SetOptions(Options{})
		if f := track(t, c, frame(t, 0, 1)).Frame; next == nil {
			next = &f
		} else if !reflect.DeepEqual(f, *next) {
			t.Errorf("%+v changes what is tracked", o)
		}
		c.Close()
	}
}

func TestTrackedMasksShareOutWhatTheyOverlapOn(t *testing.T) {
	e := start(t, Config{Model: enginetest.RealModel(t), Search: "near", InputSize: 192}, nil)
	play := func(o Options) (a, b *mask.Mask) {
		c, square := e.NewCamera("a"), image.Rect(50, 30, 100, 80)
		c.SetOptions(o)
		show(t, c, 0, square, seedBox("a", square), seedBox("b", square.Inset(-3)))
		r, _ := show(t, c, 1, square)
		return r.Frame.Objects[0].Mask, r.Frame.Objects[1].Mask
	}
	a, b := play(Options{})
	iou := mask.IoU(a, b)
	union := int(float64(a.Area+b.Area)/(1+iou) + 0.5)
	if a, b = play(Options{NoOverlap: true}); iou < 0.9 || a == nil || b == nil || mask.IoU(a, b) != 0 || a.Area+b.Area != union {
		t.Errorf("masks with IoU %.2f that cover %d pixels became %+v and %+v", iou, union, a, b)
	}
}
