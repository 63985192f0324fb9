package choice

import (
	"maps"
	"slices"

	"masktrack/engine/mask"
)

// A Hiding chooses what to hide on one camera's frames, in their order. No mistake in its lists shows anyone.
type Hiding struct {
	objects, except List
	unmatched       List // those of objects that have matched nothing so far
	// By id, whether an object has ever matched objects, and whether it has ever failed to match except.
	chosen, unexcepted map[int]bool
}

// NewHiding hides what matches objects, or all if that is empty, less what matches except.
func NewHiding(objects, except List) *Hiding {
	return &Hiding{objects: objects, except: except, unmatched: objects, chosen: map[int]bool{}, unexcepted: map[int]bool{}}
}

// Choose returns a result with only what is to be hidden, and the objects that are excepted.
//
// An item of objects that has never matched may be misspelt, so until then everything counts as matched. An object that
// has been hidden under one name stays hidden under another.
func (h *Hiding) Choose(result mask.Frame) (hidden mask.Frame, spared []mask.Object) {
	h.forget(result)
	h.unmatched = h.unmatched.Unmatched(result.Objects)
	all := len(h.objects) == 0 || len(h.unmatched) > 0

	hidden = result
	hidden.Objects = nil
	for _, o := range result.Objects {
		excepted := h.except.Has(o) && !h.unexcepted[o.ID]
		h.chosen[o.ID], h.unexcepted[o.ID] = h.chosen[o.ID] || h.objects.Has(o), !excepted
		switch {
		case o.Mask == nil:
		case excepted:
			spared = append(spared, o)
		case all || h.chosen[o.ID]:
			hidden.Objects = append(hidden.Objects, o)
		}
	}
	hidden.Unsure = slices.DeleteFunc(slices.Clone(result.Unsure), func(u mask.Unsure) bool { return !h.mayHide(u, all) })
	return hidden, spared
}

// mayHide reports whether something that is to be hidden may be in a place.
func (h *Hiding) mayHide(u mask.Unsure, all bool) bool {
	newcomer := mask.Object{Class: u.Class}
	switch unexcepted, known := h.unexcepted[u.ID]; {
	case u.Cause == mask.Lost && known:
		return unexcepted && (all || h.chosen[u.ID])
	case u.Class == "":
		return true
	}
	return !h.except.Has(newcomer) && (all || h.objects.Has(newcomer) || h.chosen[u.ID])
}

// forget lets go of the objects that a result shows to have been dropped.
func (h *Hiding) forget(result mask.Frame) {
	if result.State != mask.Tracked && result.State != mask.Held {
		return
	}
	dropped := func(id int, _ bool) bool {
		return !slices.ContainsFunc(result.Objects, func(o mask.Object) bool { return o.ID == id })
	}
	maps.DeleteFunc(h.chosen, dropped)
	maps.DeleteFunc(h.unexcepted, dropped)
}
