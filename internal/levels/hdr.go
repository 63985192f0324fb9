package levels

import "math"

// A Plane is one component of a picture, in rows.
type Plane[T uint8 | uint16] struct {
	Pix    []T
	Stride int
}

// A ToneMap turns BT.2100 video, in 10 bits, into BT.709 in 8.
type ToneMap struct {
	light [1024]float32   // for each level of a primary, in units of HDR's reference white
	level [shades]float32 // from 0 to 1, for the square root of a share of the peak
}

const (
	shades    = 4096
	whiteNits = 203 // BT.2408
	peakNits  = 1000
	peak      = float32(peakNits) / whiteNits
)

// HLG returns the ToneMap for hybrid log-gamma, which phones record.
func HLG() *ToneMap {
	return newToneMap(func(signal float64) (nits float64) {
		const a, b, c, systemGamma = 0.17883277, 0.28466892, 0.55991073, 1.2
		scene := signal * signal / 3
		if signal > 0.5 {
			scene = (math.Exp((signal-c)/a) + b) / 12
		}
		return peakNits * math.Pow(scene, systemGamma)
	})
}

// PQ returns the ToneMap for the perceptual quantizer of HDR10.
func PQ() *ToneMap {
	return newToneMap(func(signal float64) (nits float64) {
		const m1, m2, c1, c2, c3 = 2610.0 / 16384, 2523.0 / 32, 3424.0 / 4096, 2413.0 / 128, 2392.0 / 128
		p := math.Pow(signal, 1/m2)
		return 10000 * math.Pow(max(p-c1, 0)/(c2-c3*p), 1/m1)
	})
}

func newToneMap(nits func(signal float64) float64) *ToneMap {
	const knee, gamma = 0.6, 2.4 // darker light is kept as it is, and the rest is rolled off; BT.1886
	t := new(ToneMap)
	for i := range t.light {
		t.light[i] = float32(nits(float64(i)/1023) / whiteNits)
	}
	for i := range t.level {
		light := math.Pow(float64(i)/(shades-1), 2) * float64(peak)
		if over := light - knee; over > 0 {
			light = knee + over/(1+over/(1-knee)-over/(float64(peak)-knee))
		}
		t.level[i] = float32(math.Pow(light, 1/gamma))
	}
	return t
}

func (t *ToneMap) lightOf(signal float32) float32 {
	return t.light[min(max(int(signal*1023+0.5), 0), 1023)]
}

func (t *ToneMap) levelOf(light float32) float32 {
	if light <= 0 {
		return 0
	}
	return t.level[min(int(math.Sqrt(float64(light/peak))*(shades-1)+0.5), shades-1)]
}

// Apply converts a picture's Y, Cb and Cr. Both have 4:2:0 chroma and studio range.
func (t *ToneMap) Apply(dst [3]Plane[uint8], src [3]Plane[uint16], width, height int) {
	for top := 0; top < height; top += 2 {
		for left := 0; left < width; left += 2 {
			cb := (float32(src[1].Pix[top/2*src[1].Stride+left/2]) - 512) / 896
			cr := (float32(src[2].Pix[top/2*src[2].Stride+left/2]) - 512) / 896
			var blue, red, pixels float32
			for y := top; y < min(top+2, height); y++ {
				for x := left; x < min(left+2, width); x++ {
					luma := (float32(src[0].Pix[y*src[0].Stride+x]) - 64) / 876
					r, g, b := t.lightOf(luma+1.4746*cr), t.lightOf(luma-0.16455*cb-0.57135*cr), t.lightOf(luma+1.8814*cb)
					r, g, b = t.levelOf(1.6605*r-0.5876*g-0.0728*b), t.levelOf(-0.1246*r+1.1329*g-0.0083*b), t.levelOf(-0.0182*r-0.1006*g+1.1187*b) // BT.2087
					luma = 0.2126*r + 0.7152*g + 0.0722*b
					dst[0].Pix[y*dst[0].Stride+x] = uint8(16.5 + 219*luma)
					blue, red, pixels = blue+b-luma, red+r-luma, pixels+1
				}
			}
			dst[1].Pix[top/2*dst[1].Stride+left/2] = uint8(128.5 + 224/1.8556*blue/pixels)
			dst[2].Pix[top/2*dst[2].Stride+left/2] = uint8(128.5 + 224/1.5748*red/pixels)
		}
	}
}
