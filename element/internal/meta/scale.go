package meta

import (
	"image"
	"math"

	"masktrack/element/internal/gstc"
)

// scale carries a result over to a scaled picture, or leaves it behind when it might be wrong there.
func scale(to, from gstc.Buffer, toFormat, fromFormat *gstc.Format) bool {
	f, err := Read(from)
	fromSize, toSize := fromFormat.Size(), toFormat.Size()
	if err != nil || image.Pt(f.Width, f.Height) != fromSize || mayHaveBorders(toFormat, fromFormat) {
		return false
	}
	Write(to, f.Resized(toSize))
	return true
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
