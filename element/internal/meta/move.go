package meta

import (
	"image"
	"math"

	"masktrack/element/internal/gstc"
)

// move carries a result over to a scaled picture, or leaves it behind when it might be wrong there.
//
// The standard metas share its fate. GStreamer has already moved them, but it loses a region's parameters, overlooks
// borders, and does not crop or turn a segmentation's pixels.
func move(m gstc.Move) bool {
	m.StopAnalyticsLeak(owner())
	if m.ToFormat != nil && !mayHaveBorders(m.ToFormat, m.FromFormat) {
		if f, err := Read(m.From); err == nil && image.Pt(f.Width, f.Height) == m.FromFormat.Size() {
			Write(m.To, f.Resized(m.ToFormat.Size()), standardOf(m.From))
			return true
		}
	}
	removeStandard(m.To)
	return false
}

// mayHaveBorders reports whether the shape of the picture changes by more than rounding. A scaler then either
// stretches it or adds borders, and does not tell a meta which.
func mayHaveBorders(to, from *gstc.Format) bool {
	ratio, size := from.DisplayAspect()/to.DisplayAspect(), to.Size()
	if ratio > 1 {
		return math.Round(float64(size.Y)*(1-1/ratio)) > 1
	}
	return math.Round(float64(size.X)*(1-ratio)) > 1
}
