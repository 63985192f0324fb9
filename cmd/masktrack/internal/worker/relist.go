package worker

import (
	"encoding/json"
	"reflect"
	"slices"

	"masktrack/zones"
)

func layoutText(l zones.Layout) string {
	if l.Empty() {
		return ""
	}
	text, _ := json.Marshal(l) // it has been checked
	return string(text)
}

// relist carries out on a camera's zones and lines what the config file has changed since it was last read. So those
// that were drawn, edited or removed on the page stay so.
func relist(stored zones.Layout, lastText string, listed zones.Layout) zones.Layout {
	var last zones.Layout
	_ = json.Unmarshal([]byte(lastText), &last) // there may be none
	gone, fresh := without(last, listed), without(listed, last)
	changed := slices.Concat(gone.Zones, gone.Lines, fresh.Zones, fresh.Lines)
	kept := func(shapes []zones.Shape) []zones.Shape {
		return slices.DeleteFunc(slices.Clone(shapes), func(s zones.Shape) bool {
			return slices.ContainsFunc(changed, func(c zones.Shape) bool { return c.Name == s.Name })
		})
	}
	return zones.Layout{Zones: append(kept(stored.Zones), fresh.Zones...), Lines: append(kept(stored.Lines), fresh.Lines...)}
}

// without returns the shapes of one layout that another lacks, or has differently.
func without(l, other zones.Layout) zones.Layout {
	rest := func(shapes, others []zones.Shape) []zones.Shape {
		return slices.DeleteFunc(slices.Clone(shapes), func(s zones.Shape) bool {
			return slices.ContainsFunc(others, func(o zones.Shape) bool { return reflect.DeepEqual(s, o) })
		})
	}
	return zones.Layout{Zones: rest(l.Zones, other.Zones), Lines: rest(l.Lines, other.Lines)}
}
