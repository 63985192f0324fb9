package meta

import (
	"fmt"
	"image"
	"strconv"

	"masktrack/element/internal/gstc"
	"masktrack/engine/mask"
)

func unsureField(i int) string { return "unsure-" + strconv.Itoa(i) }

func writeUnsure(s gstc.Structure, f mask.Frame) {
	if f.Watched {
		s.SetBool("watched", true)
	}
	if len(f.Unsure) > 0 {
		s.SetInt("unsure", len(f.Unsure))
	}
	for i, u := range f.Unsure {
		place := gstc.NewStructure("unsure")
		place.SetText("cause", string(u.Cause))
		place.SetInts("box", u.Box.Min.X, u.Box.Min.Y, u.Box.Max.X, u.Box.Max.Y)
		if u.Class != "" {
			place.SetText("class", u.Class)
		}
		if u.ID != 0 {
			place.SetInt("id", u.ID)
		}
		s.SetStructure(unsureField(i), place)
	}
}

func readUnsure(s gstc.Structure, f *mask.Frame) error {
	f.Watched = s.Bool("watched")
	for i := range s.Int("unsure") {
		var b [4]float64
		place, ok := s.Structure(unsureField(i))
		if !ok || !place.Numbers("box", b[:]) {
			return fmt.Errorf("%s is missing, or has no box", unsureField(i))
		}
		box := image.Rect(int(b[0]), int(b[1]), int(b[2]), int(b[3]))
		f.Unsure = append(f.Unsure, mask.Unsure{Cause: mask.Cause(place.Text("cause")), Box: box, Class: place.Text("class"), ID: place.Int("id")})
	}
	return f.CheckUnsure()
}
