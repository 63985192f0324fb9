package footage

import (
	"encoding/binary"
	"io"
	"math"
	"math/bits"
	"os"
	"slices"
)

// statedSize is how many bytes a video's container says that it has at least, or 0 if it does not say. GStreamer ends
// a file that lacks some as it ends a whole one, and times cannot tell the two apart: sound may outlast the picture.
func statedSize(path string) int64 {
	file, err := os.Open(path)
	if err != nil {
		return 0 // the decoder will say why
	}
	defer file.Close()
	switch head := header(file, 0); {
	case string(head[:4]) == "\x1a\x45\xdf\xa3":
		return matroskaSize(file)
	case string(head[:4]) == "RIFF":
		return aviSize(file)
	case slices.Contains([]string{"ftyp", "moov", "wide", "mdat"}, string(head[4:8])):
		return mp4Size(file)
	}
	return 0
}

// header is zero where it lies past the end.
func header(r io.ReaderAt, at int64) (head [16]byte) {
	_, _ = r.ReadAt(head[:], at)
	return head
}

// mp4Size is where the last box that the video needs ends. Some cameras append data of their own, which is no box.
func mp4Size(r io.ReaderAt) (size int64) {
	for at := int64(0); ; {
		head := header(r, at)
		length := int64(binary.BigEndian.Uint32(head[:]))
		if length == 1 {
			length = int64(binary.BigEndian.Uint64(head[8:]))
		}
		if length < 8 || length > math.MaxInt64-at {
			return size
		}
		if at += length; slices.Contains([]string{"moov", "moof", "mdat", "mfra"}, string(head[4:8])) {
			size = at
		}
	}
}

// aviSize adds up the parts, of which a file has one for each gigabyte. One written to a pipe states none.
func aviSize(r io.ReaderAt) (size int64) {
	for {
		head := header(r, size)
		length := binary.LittleEndian.Uint32(head[4:])
		if string(head[:4]) != "RIFF" || length == 0 || length == math.MaxUint32 {
			return size
		}
		size += 8 + int64(length)
	}
}

// matroskaSize is where the segment, which follows the EBML header, ends. A live recording leaves that open.
func matroskaSize(r io.ReaderAt) (size int64) {
	for range 2 {
		head := header(r, size)
		width := bits.LeadingZeros8(head[4]) + 1 // of the length, after an id of 4 bytes
		if width > 8 {
			return 0
		}
		unknown := uint64(1)<<(7*width) - 1
		length := binary.BigEndian.Uint64(head[4:]) >> (64 - 8*width) & unknown
		if length == unknown {
			return 0
		}
		size += 4 + int64(width) + int64(length)
	}
	return size
}
