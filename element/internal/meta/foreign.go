package meta

import (
	"image"
	"slices"

	"masktrack/element/internal/gstc"
)

// A Detection is a box that another element has found.
type Detection struct {
	Class      string          // may be empty
	Confidence float32         // from 0 to 1; 1 when the detector gives none
	Box        image.Rectangle // not empty, but it may reach beyond the picture
}

// Foreign returns the detections that other elements have put on a buffer, as GstAnalytics or as regions of interest.
// One that is there in both forms is returned once.
func Foreign(b gstc.Buffer) (found []Detection) {
	add := func(label gstc.Quark, confidence float32, box image.Rectangle) {
		d := Detection{Class: label.String(), Confidence: 1, Box: box}
		if confidence >= 0 && confidence < 1 {
			d.Confidence = confidence
		}
		if !box.Empty() && !slices.ContainsFunc(found, func(e Detection) bool { return e.Box == box && e.Class == d.Class }) {
			found = append(found, d)
		}
	}
	for _, a := range b.Detections(owner()) {
		add(a.Label, a.Confidence, a.Box)
	}
	for _, r := range b.Regions() {
		if isOwn(r) {
			continue
		}
		confidence := 1.0
		if s, ok := r.Param("detection"); ok && s.Has("confidence") { // as DL Streamer writes it
			confidence = s.Float("confidence")
		}
		add(r.Label(), float32(confidence), r.Box())
	}
	return found
}
