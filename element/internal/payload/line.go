package payload

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
)

// Lines carries a line of text, without its newline, in each message.
var Lines = &Format{Encoding: "X-MASKTRACK", overhead: headerBytes, cut: cutLine, join: joinLine}

const (
	version     = 1
	headerBytes = 10
)

// A header begins each payload.
type header struct {
	Version, _   uint8
	Index, Count uint16 // of this packet among the line's
	Checksum     uint32 // of the whole line
}

func cutLine(line []byte, room int) (payloads [][]byte) {
	h := header{Version: version, Count: uint16((len(line) + room - 1) / room), Checksum: crc32.ChecksumIEEE(line)}
	for data := range slices.Chunk(line, room) {
		payload, _ := binary.Append(make([]byte, 0, headerBytes+len(data)), binary.BigEndian, h) // h has a fixed size
		payloads = append(payloads, append(payload, data...))
		h.Index++
	}
	return payloads
}

func parseHeader(payload []byte) (h header, err error) {
	if len(payload) <= headerBytes {
		return h, fmt.Errorf("a payload of %d bytes is too short", len(payload))
	}
	_, _ = binary.Decode(payload, binary.BigEndian, &h) // it is long enough
	switch {
	case h.Version != version:
		return h, fmt.Errorf("a payload has version %d, not %d", h.Version, version)
	case h.Count > MaxPackets:
		return h, errTooLarge
	case h.Index >= h.Count:
		return h, fmt.Errorf("a payload has index %d of %d", h.Index, h.Count)
	}
	return h, nil
}

func joinLine(j *Joiner, p *piece) ([]byte, error) {
	h, err := parseHeader(p.payload)
	if err != nil {
		j.release(p)
		return nil, err
	}
	first := p.plus(-int(h.Index))
	if j.held(first.plus(int(h.Count)-1)) == nil {
		return nil, nil // so packets that come in order cost one check each
	}
	var run []*piece
	for i := range int(h.Count) {
		next := j.held(first.plus(i))
		if next == nil {
			return nil, nil
		}
		run = append(run, next)
	}
	defer j.release(run...)
	line, err := j.concatenate(run)
	switch {
	case err != nil:
		return nil, err
	case crc32.ChecksumIEEE(line) != h.Checksum:
		return nil, errors.New("a line fails its checksum")
	case bytes.ContainsRune(line, '\n'):
		return nil, errors.New("a line has a newline in it")
	}
	return line, nil
}
