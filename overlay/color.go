package overlay

import "math"

// An rgb is a gamma-encoded colour whose parts run from 0 to 1.
type rgb struct{ r, g, b float64 }

var black, white = rgb{0, 0, 0}, rgb{1, 1, 1}

// The BT.601 matrix.
const defaultKr, defaultKb = 0.299, 0.114

// objectColor returns the colour of an id. Hues step by the golden angle, which keeps any run of ids spread
// round the wheel, and the shade changes in turn to set apart the ids whose hues come close.
func objectColor(id int) rgb {
	const goldenTurn = 0.3819660112501051
	shades := [...]struct{ saturation, value float64 }{{0.95, 1}, {0.95, 0.75}, {0.55, 1}}
	n := uint32(id - 1)
	shade := shades[n%uint32(len(shades))]
	_, hue := math.Modf(float64(n) * goldenTurn)
	channel := func(offset float64) float64 {
		k := math.Mod(offset+6*hue, 6)
		return shade.value * (1 - shade.saturation*max(0, min(k, 4-k, 1)))
	}
	return rgb{channel(5), channel(3), channel(1)}
}

func (c rgb) luma(kr, kb float64) float64 { return kr*c.r + (1-kr-kb)*c.g + kb*c.b }

// textColor returns black or white, whichever reads better on c.
func (c rgb) textColor() rgb {
	if c.luma(defaultKr, defaultKb) > 0.45 {
		return black
	}
	return white
}

// An ink is a colour as a sample for each of a picture's components.
type ink [3]uint32

// ink converts c to the picture's matrix, range and depth.
func (p *Picture) ink(c rgb) ink {
	unit := float64(int(1) << max(p.Depth-8, 0)) // one 8-bit level
	peak := 256*unit - 1
	level := func(v float64) uint32 { return uint32(min(v+0.5, peak)) }
	if !p.YUV {
		return ink{level(c.r * peak), level(c.g * peak), level(c.b * peak)}
	}
	kr, kb := p.Kr, p.Kb
	if kr == 0 && kb == 0 {
		kr, kb = defaultKr, defaultKb
	}
	y := c.luma(kr, kb)
	u, v := (c.b-y)/(2*(1-kb)), (c.r-y)/(2*(1-kr))
	if p.FullRange {
		return ink{level(y * peak), level(128*unit + u*peak), level(128*unit + v*peak)}
	}
	return ink{level((16 + 219*y) * unit), level((128 + 224*u) * unit), level((128 + 224*v) * unit)}
}
