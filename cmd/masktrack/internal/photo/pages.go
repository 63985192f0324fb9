package photo

import (
	"encoding/binary"
	"io"
	"math"

	"golang.org/x/image/tiff"
)

// A Page is one of the pictures in a TIFF.
type Page struct {
	file        io.ReaderAt
	header      [8]byte // of a file that would begin with this page
	orientation uint16
}

// Pages lists those of a TIFF, without thumbnails and masks. Any other file has none.
func Pages(file io.ReaderAt) (pages []Page) {
	const entrySize, kindTag, orientationTag, reducedOrMask = 12, 254, 274, 0b101
	page := Page{file: file}
	_, _ = file.ReadAt(page.header[:], 0)
	order := map[string]binary.ByteOrder{"II*\x00": binary.LittleEndian, "MM\x00*": binary.BigEndian}[string(page.header[:4])]
	if order == nil {
		return nil
	}
	seen := map[uint32]bool{0: true}
	for at := order.Uint32(page.header[4:]); !seen[at]; at = order.Uint32(page.header[4:]) {
		seen[at] = true
		var count [2]byte
		_, err := file.ReadAt(count[:], int64(at))
		entries := make([]byte, entrySize*int(order.Uint16(count[:]))+4) // and where the next page is
		if err == nil {
			_, err = file.ReadAt(entries, int64(at)+2)
		}
		if err != nil {
			return append(pages, page) // whose Read says what is wrong
		}
		var kind uint32
		for page.orientation = 0; len(entries) > entrySize; entries = entries[entrySize:] {
			switch order.Uint16(entries) {
			case kindTag:
				kind = order.Uint32(entries[8:])
			case orientationTag:
				page.orientation = order.Uint16(entries[8:])
			}
		}
		if kind&reducedOrMask == 0 {
			pages = append(pages, page)
		}
		copy(page.header[4:], entries)
	}
	return pages
}

// ReadAt shows the file with the page's header in place of its own, since the decoder reads only a first page.
func (p Page) ReadAt(data []byte, at int64) (int, error) {
	n, err := p.file.ReadAt(data, at)
	if at < int64(len(p.header)) && at >= 0 {
		copy(data[:n], p.header[at:])
	}
	return n, err
}

// Read decodes a page of at most limit pixels.
func (p Page) Read(limit int) (Photo, error) {
	config, err := tiff.DecodeConfig(io.NewSectionReader(p, 0, math.MaxInt64))
	if err == nil {
		_, err = measure(config, limit)
	}
	if err != nil {
		return Photo{}, err
	}
	stored, err := tiff.Decode(io.NewSectionReader(p, 0, math.MaxInt64))
	return Photo{stored, p.orientation}, err
}
