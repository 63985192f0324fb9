package unsure

import (
	"image"
	"slices"
	"time"

	"masktrack/engine/mask"
)

// A lost object's box spreads by half its shorter side in each second, since that is about how a walker moves off.
const spreadsFor = 2 * time.Second

// Whereabouts keeps where each of a camera's objects last had a mask. The zero value is ready to use.
type Whereabouts struct {
	size image.Point
	last []trace
}

type trace struct {
	mask.Unsure
	at time.Duration
}

// Lost takes each frame's result in turn, and lists where its objects with no mask may be. None may be stale.
func (w *Whereabouts) Lost(f mask.Frame, now time.Duration) (places []mask.Unsure) {
	if size := image.Pt(f.Width, f.Height); size != w.size {
		for i := range w.last {
			w.last[i].Box = mask.ResizedBox(w.last[i].Box, w.size, size)
		}
		w.size = size
	}
	w.last = slices.DeleteFunc(w.last, func(t trace) bool {
		i := slices.IndexFunc(f.Objects, func(o mask.Object) bool { return o.ID == t.ID })
		return i < 0 || f.Objects[i].Mask != nil
	})
	for _, t := range w.last {
		spread := min(max(now-t.at, 0), spreadsFor).Seconds() * float64(min(t.Box.Dx(), t.Box.Dy())) / 2
		t.Box = t.Box.Inset(-int(spread)).Intersect(image.Rectangle{Max: w.size})
		places = append(places, t.Unsure)
	}
	for _, o := range f.Objects {
		if o.Mask != nil {
			w.last = append(w.last, trace{mask.Unsure{Cause: mask.Lost, Box: o.Mask.Box, Class: o.Class, ID: o.ID}, now})
		}
	}
	return places
}

// Limited puts one box round the places that are more than a Frame may have.
func Limited(places []mask.Unsure) []mask.Unsure {
	if len(places) <= mask.MaxUnsure {
		return places
	}
	rest := mask.Unsure{Cause: mask.Changed}
	for _, u := range places[mask.MaxUnsure-1:] {
		rest.Box = rest.Box.Union(u.Box)
	}
	return append(places[:mask.MaxUnsure-1], rest)
}
