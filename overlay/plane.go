package overlay

import "encoding/binary"

// A plane is one component of a picture, addressed by its own samples.
type plane struct {
	Component
	width, height int
	wide          bool // samples are ten bits of a uint16,
	padding       int  // above so many others
}

const maxWide = 1<<10 - 1

func planeOf(pic *Picture, c Component) plane {
	return plane{c, shiftUp(pic.Width, c.ShiftX), shiftUp(pic.Height, c.ShiftY), pic.Depth > 8, pic.Padding()}
}

// bytes returns the memory from the first sample of a span of row y to its last.
func (p *plane) bytes(y int, s span) []byte {
	end := (s.right-1)*p.Step + 1
	if p.wide {
		end++
	}
	return p.Pix[y*p.Stride:][s.left*p.Step : end]
}

func (p *plane) sum(y int, s span) int64 {
	samples, step := p.bytes(y, s), p.Step
	var sum uint64
	i := 0
	if p.wide {
		for ; i < len(samples); i += step {
			sum += uint64(binary.LittleEndian.Uint16(samples[i:]) >> p.padding & maxWide)
		}
		return int64(sum)
	}
	if step <= 4 {
		// Of the eight bytes in a word, or six for a step of 3, these are samples.
		lanes := [...]uint64{1: 1<<64 - 1, 2: 0xff * everySecondByte, 3: 0xff0000ff, 4: 0xff * everyFourthByte}[step]
		for stride := 8 / step * step; i+8 <= len(samples); i += stride {
			word := binary.LittleEndian.Uint64(samples[i:i+8:i+8]) & lanes
			pairs := word&(0xff*everySecondByte) + word>>8&(0xff*everySecondByte)
			sum += pairs * everySecondByte >> 48
		}
	}
	for ; i < len(samples); i += step {
		sum += uint64(samples[i])
	}
	return int64(sum)
}

func (p *plane) set(y int, s span, value uint32) {
	if p.wide {
		blend10(p.bytes(y, s), p.Step, p.padding, value, opaque)
	} else {
		blend8(p.bytes(y, s), p.Step, value, opaque)
	}
}

// curve writes a parabola along a span, given its first value and its first and second differences.
func (p *plane) curve(y int, s span, first, slope, bend float64) {
	const point = 40 // bits of fraction
	v, dv, ddv := int64((first+0.5)*(1<<point)), int64(slope*(1<<point)), int64(bend*(1<<point))
	samples, step := p.bytes(y, s), uint(p.Step)
	if p.wide {
		for i := uint(0); i+1 < uint(len(samples)); i += step {
			binary.LittleEndian.PutUint16(samples[i:], uint16(v>>point)<<p.padding)
			v, dv = v+dv, dv+ddv
		}
		return
	}
	for i := uint(0); i < uint(len(samples)); i += step {
		samples[i] = byte(v >> point)
		v, dv = v+dv, dv+ddv
	}
}
