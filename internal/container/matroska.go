package container

import (
	"encoding/binary"
	"io"
	"math/bits"
)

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
