package container

import (
	"encoding/binary"
	"io"
	"math"
)

// riffLength is that of the contents of the chunk at an offset.
func riffLength(r io.ReaderAt, at int64) int64 {
	head := header(r, at)
	return int64(binary.LittleEndian.Uint32(head[4:]))
}

// aviSize adds up the parts, of which a file has one for each gigabyte. One written to a pipe states none.
func aviSize(r io.ReaderAt) (size int64) {
	for {
		head, length := header(r, size), riffLength(r, size)
		if string(head[:4]) != "RIFF" || length == 0 || length == math.MaxUint32 {
			return size
		}
		size += 8 + length
	}
}

// aviChunk returns the offset of the first chunk down a path of names from the list at an offset, or 0.
func aviChunk(r io.ReaderAt, list int64, path ...string) int64 {
	if len(path) == 0 {
		return list
	}
	for at, end := list+12, list+8+riffLength(r, list); at < end && header(r, at)[0] != 0; at += 8 + (riffLength(r, at)+1)&^1 {
		if head := header(r, at); string(head[:4]) == path[0] || string(head[:4]) == "LIST" && string(head[8:12]) == path[0] {
			return aviChunk(r, at, path[1:]...)
		}
	}
	return 0
}

// aviPalette returns what follows the first stream's bitmap header, if that says 8 bits.
func aviPalette(r io.ReaderAt) []byte {
	const bitmapHeader, depth = 40, 14
	at := aviChunk(r, 0, "hdrl", "strl", "strf")
	length := riffLength(r, at) - bitmapHeader
	if at == 0 || length <= 0 || header(r, at+8)[depth] != 8 {
		return nil
	}
	palette := make([]byte, 4*256)
	_, _ = r.ReadAt(palette[:min(length, int64(len(palette)))], at+8+bitmapHeader)
	return palette
}
