package overlay

import (
	"bytes"
	"encoding/binary"
	"strings"
)

var formats = []string{
	"I420", "YV12", "NV12", "NV21", "P010_10LE", "Y42B", "Y444", "YUY2", "UYVY", "GRAY8",
	"I420_10LE", "I422_10LE", "Y444_10LE",
	"RGB", "BGR", "RGBx", "BGRx", "xRGB", "xBGR", "RGBA", "BGRA", "ARGB", "ABGR",
}

// newPicture lays out a picture with padded rows, and returns it with its memory, in which every byte is 0x40
// that can be.
// The memory ends with the last sample, so that writing past it panics.
func newPicture(format string, width, height int) (Picture, []byte) {
	pic := Picture{Width: width, Height: height, YUV: true, Depth: 8, Kr: 0.2126, Kb: 0.0722}
	stride := 4*width + 6
	plane := stride * height
	type layout struct {
		offset, step   int
		shiftX, shiftY uint
	}
	layouts := map[string][]layout{
		"I420":      {{0, 1, 0, 0}, {plane, 1, 1, 1}, {2 * plane, 1, 1, 1}},
		"YV12":      {{0, 1, 0, 0}, {2 * plane, 1, 1, 1}, {plane, 1, 1, 1}},
		"NV12":      {{0, 1, 0, 0}, {plane, 2, 1, 1}, {plane + 1, 2, 1, 1}},
		"NV21":      {{0, 1, 0, 0}, {plane + 1, 2, 1, 1}, {plane, 2, 1, 1}},
		"P010_10LE": {{0, 2, 0, 0}, {plane, 4, 1, 1}, {plane + 2, 4, 1, 1}},
		"Y42B":      {{0, 1, 0, 0}, {plane, 1, 1, 0}, {2 * plane, 1, 1, 0}},
		"Y444":      {{0, 1, 0, 0}, {plane, 1, 0, 0}, {2 * plane, 1, 0, 0}},
		"YUY2":      {{0, 2, 0, 0}, {1, 4, 1, 0}, {3, 4, 1, 0}},
		"UYVY":      {{1, 2, 0, 0}, {0, 4, 1, 0}, {2, 4, 1, 0}},
		"I420_10LE": {{0, 2, 0, 0}, {plane, 2, 1, 1}, {2 * plane, 2, 1, 1}},
		"I422_10LE": {{0, 2, 0, 0}, {plane, 2, 1, 0}, {2 * plane, 2, 1, 0}},
		"Y444_10LE": {{0, 2, 0, 0}, {plane, 2, 0, 0}, {2 * plane, 2, 0, 0}},
		"GRAY8":     {{0, 1, 0, 0}},
	}[format]
	if layouts == nil {
		pic.YUV = false
		for _, channel := range "RGB" {
			layouts = append(layouts, layout{offset: strings.IndexRune(format, channel), step: len(format)})
		}
	}
	sampleBytes := 1
	if strings.HasSuffix(format, "_10LE") {
		pic.Depth, pic.LowBits, sampleBytes = 10, format != "P010_10LE", 2
	}
	size := 0
	for _, l := range layouts {
		size = max(size, l.offset+(height-1)>>l.shiftY*stride+(width-1)>>l.shiftX*l.step+sampleBytes)
	}
	memory := bytes.Repeat([]byte{0x40}, size)[:size:size]
	for i := 1; pic.LowBits && i < size; i += 2 {
		memory[i] = 1
	}
	for _, l := range layouts {
		pic.Components = append(pic.Components, Component{memory[l.offset:], stride, l.step, l.shiftX, l.shiftY})
	}
	return pic, memory
}

// at returns the memory from component i's sample for a pixel on.
func at(pic Picture, i, x, y int) []byte {
	c := pic.Components[i]
	return c.Pix[y>>c.ShiftY*c.Stride+x>>c.ShiftX*c.Step:]
}

func sample(pic Picture, i, x, y int) uint32 {
	if pic.Depth == 10 {
		return uint32(binary.LittleEndian.Uint16(at(pic, i, x, y)) >> pic.Padding())
	}
	return uint32(at(pic, i, x, y)[0])
}

func setSample(pic Picture, i, x, y int, value uint32) {
	if pic.Depth == 10 {
		binary.LittleEndian.PutUint16(at(pic, i, x, y), uint16(value<<pic.Padding()))
		return
	}
	at(pic, i, x, y)[0] = byte(value)
}
