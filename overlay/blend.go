package overlay

import (
	"encoding/binary"
	"math/bits"
)

// A weight is how much of a sample an ink replaces, from 0 to opaque.
type weight uint32

const (
	weightBits        = 8
	opaque     weight = 1 << weightBits
)

func weightOf(opacity float64) weight {
	if opacity > 0 {
		return weight(min(opacity, 1)*float64(opaque) + 0.5)
	}
	return 0
}

// A mixer blends one value into samples. It works as well on one sample as on a word of several, each in a
// lane with weightBits to spare.
type mixer struct {
	keep, add uint64
	lanes     uint64 // the bits of the samples
}

// newMixer returns a mixer for samples of the given depth, which begin at each bit that is set in starts.
func newMixer(value uint32, w weight, depth int, starts uint64) mixer {
	return mixer{
		keep:  uint64(opaque - w),
		add:   (uint64(value)*uint64(w) + uint64(opaque/2)) * starts,
		lanes: (1<<depth - 1) * starts,
	}
}

// mix blends the samples in word, and keeps its other bits.
func (m mixer) mix(word uint64) uint64 {
	return (word&m.lanes*m.keep+m.add)>>weightBits&m.lanes | word&^m.lanes
}

// Where the lanes of a word start.
const (
	everySecondByte = 0x0001000100010001
	everyFourthByte = 0x0000000100000001
)

// blend8 blends bytes that lie step apart.
func blend8(samples []byte, step int, value uint32, w weight) {
	starts := uint64(everySecondByte)
	if step == 4 {
		starts = everyFourthByte
	}
	m, i := newMixer(value, w, 8, starts), 0
	switch step {
	case 1:
		for ; i+8 <= len(samples); i += 8 {
			word := samples[i : i+8 : i+8]
			even := m.mix(binary.LittleEndian.Uint64(word))
			binary.LittleEndian.PutUint64(word, bits.RotateLeft64(m.mix(bits.RotateLeft64(even, -8)), 8))
		}
	case 2, 4:
		for ; i+8 <= len(samples); i += 8 {
			word := samples[i : i+8 : i+8]
			binary.LittleEndian.PutUint64(word, m.mix(binary.LittleEndian.Uint64(word)))
		}
	}
	for ; i < len(samples); i += step {
		samples[i] = byte(m.mix(uint64(samples[i])))
	}
}

// blend10 blends the ten bits above the padding of little-endian uint16s that lie step bytes apart.
func blend10(samples []byte, step, padding int, value uint32, w weight) {
	m, i := newMixer(value, w, 10, everyFourthByte), 0
	if step == 2 || step == 4 {
		for ; i+8 <= len(samples); i += 8 {
			word := samples[i : i+8 : i+8]
			mixed := m.mix(bits.RotateLeft64(binary.LittleEndian.Uint64(word), -padding))
			if step == 2 {
				mixed = bits.RotateLeft64(m.mix(bits.RotateLeft64(mixed, -16)), 16)
			}
			binary.LittleEndian.PutUint64(word, bits.RotateLeft64(mixed, padding))
		}
	}
	for ; i < len(samples); i += step {
		old := binary.LittleEndian.Uint16(samples[i:]) >> padding
		binary.LittleEndian.PutUint16(samples[i:], uint16(m.mix(uint64(old))<<padding))
	}
}
