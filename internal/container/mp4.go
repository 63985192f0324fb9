package container

import (
	"encoding/binary"
	"io"
	"iter"
	"math"
	"slices"
	"time"
)

// A box is a part of an MP4, with where its contents begin and end.
type box struct {
	r          io.ReaderAt
	name       string
	start, end int64
}

// children ends at the first thing that is no box. Some cameras append data of their own.
func (b box) children() iter.Seq[box] {
	return func(yield func(box) bool) {
		for at := b.start; at < b.end; {
			head := header(b.r, at)
			length, start := int64(binary.BigEndian.Uint32(head[:])), at+8
			if length == 1 {
				length, start = int64(binary.BigEndian.Uint64(head[8:])), at+16
			}
			if length < 8 || length > math.MaxInt64-at || !yield(box{b.r, string(head[4:8]), start, at + length}) {
				return
			}
			at += length
		}
	}
}

// find returns the first box down a path. If there is none, it has no name and is empty.
func (b box) find(path ...string) box {
	if len(path) == 0 {
		return b
	}
	for child := range b.children() {
		if child.name == path[0] {
			return child.find(path[1:]...)
		}
	}
	return box{r: b.r}
}

// bytes returns the start of the contents, with zeros past their end.
func (b box) bytes() (data [96]byte) {
	_, _ = b.r.ReadAt(data[:max(0, min(int64(len(data)), b.end-b.start))], b.start)
	return data
}

// readMP4 returns where the last box that the video needs ends.
func (f *Facts) readMP4(r io.ReaderAt) (size int64) {
	file := box{r: r, end: math.MaxInt64}
	for b := range file.children() {
		if slices.Contains([]string{"moov", "moof", "mdat", "mfra"}, b.name) {
			size = b.end
		}
	}
	movie := file.find("moov")
	whole := movie.find("mvex").name == ""
	if whole {
		f.readDuration(movie.find("mvhd"))
	}
	for track := range movie.children() {
		if handler := track.find("mdia", "hdlr").bytes(); track.name == "trak" && string(handler[8:12]) == "vide" {
			f.Unedited, f.Orientation = whole && track.find("edts", "elst").name == "", orientation(track.find("tkhd"))
			break
		}
	}
	return size
}

func (f *Facts) readDuration(movieHeader box) {
	data := movieHeader.bytes()
	from, to, ticks := int64(16), int64(20), uint64(binary.BigEndian.Uint32(data[16:]))
	if data[0] == 1 { // the version, in which times have 64 bits
		from, to, ticks = 24, 32, binary.BigEndian.Uint64(data[24:])
	}
	if seconds := float64(ticks) / float64(binary.BigEndian.Uint32(data[from-4:])); seconds > 0 && seconds < 1e9 {
		f.Duration = time.Duration(math.Round(seconds * float64(time.Second)))
		f.DurationAt = [2]int64{movieHeader.start + from, movieHeader.start + to}
	}
}

// orientation reads the signs of a track's matrix, which may also scale the picture.
func orientation(trackHeader box) string {
	data := trackHeader.bytes()
	matrix := data[40+12*min(data[0], 1):]
	var signs [4]int32
	for i, at := range []int{0, 4, 12, 16} {
		signs[i] = min(max(int32(binary.BigEndian.Uint32(matrix[at:])), -1), 1)
	}
	return map[[4]int32]string{
		{0, 1, -1, 0}: "rotate-90", {-1, 0, 0, -1}: "rotate-180", {0, -1, 1, 0}: "rotate-270",
		{-1, 0, 0, 1}: "flip-rotate-0", {0, 1, 1, 0}: "flip-rotate-90", {1, 0, 0, -1}: "flip-rotate-180", {0, -1, -1, 0}: "flip-rotate-270",
	}[signs]
}
