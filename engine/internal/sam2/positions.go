package sam2

import (
	"image"
	"math"
)

// This file computes the position encodings, all of which are constants of the graphs.

const sineTemperature = 10000

// sinePositions is the encoding [tokens, channels] of the features and memories: y in the first half, x in the second.
func sinePositions(grid Grid, channels int) []float32 {
	axis := func(size int) (rows [][]float32) {
		for at := range size {
			row := make([]float32, channels/2)
			for i := 0; i < len(row); i += 2 {
				sin, cos := math.Sincos(2 * math.Pi * float64(at+1) / (float64(size) + 1e-6) / sinePeriod(i, len(row)))
				row[i], row[i+1] = float32(sin), float32(cos)
			}
			rows = append(rows, row)
		}
		return rows
	}
	out, columns := make([]float32, 0, grid.Tokens()*channels), axis(grid.Width)
	for _, y := range axis(grid.Height) {
		for _, x := range columns {
			out = append(append(out, y...), x...)
		}
	}
	return out
}

// sineTime is the encoding [channels] of a time: sines, then cosines.
func sineTime(t float64, channels int) []float32 {
	out, half := make([]float32, channels), channels/2
	for i := range half {
		sin, cos := math.Sincos(t / sinePeriod(i, half))
		out[i], out[half+i] = float32(sin), float32(cos)
	}
	return out
}

func sinePeriod(i, count int) float64 {
	return math.Pow(sineTemperature, float64(i/2*2)/float64(count))
}

// rotaryTables are the cosines and sines [rows, channels/2] that turn a token's channels: the first half by its x, the
// second by its y. Row i is for token i of the grid, and the row after the grid's turns nothing. Later ones are not read.
func rotaryTables(grid Grid, rows, channels int, theta float64) (cos, sin []float32) {
	pairs := channels / 4
	cos, sin = make([]float32, rows*2*pairs), make([]float32, rows*2*pairs)
	axisCos, axisSin := make([]float32, max(grid.Width, grid.Height)*pairs), make([]float32, max(grid.Width, grid.Height)*pairs)
	for i := range axisCos {
		s, c := math.Sincos(float64(i/pairs) * math.Pow(theta, -float64(i%pairs)/float64(pairs)))
		axisCos[i], axisSin[i] = float32(c), float32(s)
	}
	for row := range grid.Tokens() + 1 {
		token := row % grid.Tokens()
		for half, at := range [2]int{token % grid.Width, token / grid.Width} {
			copy(cos[(2*row+half)*pairs:], axisCos[at*pairs:][:pairs])
			copy(sin[(2*row+half)*pairs:], axisSin[at*pairs:][:pairs])
		}
	}
	return cos, sin
}

// fourier is the prompts' encoding: a point from 0 to 1 is projected by a random matrix [2, C/2].
type fourier []float32

// append adds a point's C channels to dst.
func (f fourier) append(dst []float32, x, y float64) []float32 {
	half, start := len(f)/2, len(dst)
	dst = append(dst, make([]float32, len(f))...)
	for i := range half {
		sin, cos := math.Sincos(2 * math.Pi * ((2*x-1)*float64(f[i]) + (2*y-1)*float64(f[half+i])))
		dst[start+i], dst[start+half+i] = float32(sin), float32(cos)
	}
	return dst
}

// window encodes the centre of every token: [tokens, C].
func (f fourier) window(w Window) []float32 {
	out, c := make([]float32, 0, w.Tokens()*len(f)), w.Canvas
	for _, place := range w.places() {
		out = f.append(out, (float64(place%c.Width)+0.5)/float64(c.Width), (float64(place/c.Width)+0.5)/float64(c.Height))
	}
	return out
}

// bicubic stretches planes [channels, from] to a grid as PyTorch does without aligned corners, and returns a part of
// the result as [part, channels].
func bicubic(planes []float32, channels int, from, to Grid, part image.Rectangle) []float32 {
	out := make([]float32, part.Dx()*part.Dy()*channels)
	row := make([]float32, from.Width*channels) // one output row, not yet stretched sideways
	for y := range part.Dy() {
		clear(row)
		for _, tap := range cubicTaps(part.Min.Y+y, from.Height, to.Height) {
			for i := range row {
				row[i] += tap.weight * planes[i%channels*from.Tokens()+tap.at*from.Width+i/channels]
			}
		}
		for x := range part.Dx() {
			pixel := out[(y*part.Dx()+x)*channels:][:channels]
			for _, tap := range cubicTaps(part.Min.X+x, from.Width, to.Width) {
				for c, v := range row[tap.at*channels:][:channels] {
					pixel[c] += tap.weight * v
				}
			}
		}
	}
	return out
}

type cubicTap struct {
	at     int
	weight float32
}

func cubicTaps(i, from, to int) (taps [4]cubicTap) {
	const a = -0.75
	centre := (float64(i)+0.5)*float64(from)/float64(to) - 0.5
	for k := range taps {
		at := int(math.Floor(centre)) - 1 + k
		d := math.Abs(centre - float64(at))
		weight := ((a+2)*d-(a+3))*d*d + 1
		if d > 1 {
			weight = a * (((d-5)*d+8)*d - 4)
		}
		taps[k] = cubicTap{min(max(at, 0), from-1), float32(weight)}
	}
	return taps
}
