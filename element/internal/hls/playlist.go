package hls

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A playlist is what RFC 8216 calls a media playlist, or else it names one.
type playlist struct {
	variant  string // the richest that a master playlist offers
	segments []segment
	target   time.Duration // about how long a segment is
	ended    bool
}

// A piece is a resource, or a range of its bytes.
type piece struct {
	uri            string
	offset, length int64  // the length is 0 for all of it
	key            string // the URI of the key that it is encrypted with, if it is
	iv             [16]byte
}

type segment struct {
	piece
	number int64
	header piece // what a decoder needs first, if anything
}

var attribute = regexp.MustCompile(`([A-Z0-9-]+)=("[^"]*"|[^,]*)`)

func attributes(list string) map[string]string {
	values := map[string]string{}
	for _, match := range attribute.FindAllStringSubmatch(list, -1) {
		values[match[1]] = strings.Trim(match[2], `"`)
	}
	return values
}

// number is 0 for what is none.
func number(text string) int64 {
	n, _ := strconv.ParseUint(text, 10, 62)
	return int64(n)
}

// setRange reads LENGTH@OFFSET. With no offset, the piece keeps the one that it has.
func (p *piece) setRange(text string) {
	length, offset, given := strings.Cut(text, "@")
	if p.length = number(length); given {
		p.offset = number(offset)
	}
}

func parse(text string) (p playlist, err error) {
	if !strings.HasPrefix(strings.TrimPrefix(text, "\ufeff"), "#EXTM3U") {
		return p, errors.New("what should be an HLS playlist is none")
	}
	var next segment
	var iv []byte
	bandwidth, richest := int64(-1), int64(-1)
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line = strings.TrimSpace(line)
		switch tag, value, _ := strings.Cut(line, ":"); {
		case tag == "#EXT-X-STREAM-INF":
			bandwidth = number(attributes(value)["BANDWIDTH"])
		case tag == "#EXT-X-TARGETDURATION":
			p.target = time.Duration(min(number(value), 3600)) * time.Second
		case tag == "#EXT-X-MEDIA-SEQUENCE":
			next.number = number(value)
		case tag == "#EXT-X-BYTERANGE":
			next.setRange(value)
		case tag == "#EXT-X-MAP":
			next.header = piece{uri: attributes(value)["URI"], key: next.key}
			next.header.setRange(attributes(value)["BYTERANGE"])
			copy(next.header.iv[:], iv)
		case tag == "#EXT-X-KEY":
			key := attributes(value)
			if key["METHOD"] != "NONE" && key["METHOD"] != "AES-128" {
				return p, fmt.Errorf("the stream is encrypted by the method %.20q, and only AES-128 can be read", key["METHOD"])
			}
			next.key = key["URI"]
			iv, _ = hex.DecodeString(strings.TrimPrefix(strings.ToLower(key["IV"]), "0x"))
		case tag == "#EXT-X-ENDLIST":
			p.ended = true
		case line == "" || line[0] == '#':
		case bandwidth >= 0:
			if bandwidth > richest {
				p.variant, richest = line, bandwidth
			}
		default:
			next.uri, next.iv = line, [16]byte{}
			binary.BigEndian.PutUint64(next.iv[8:], uint64(next.number))
			copy(next.iv[:], iv)
			p.segments = append(p.segments, next)
			next.number, next.offset, next.length = next.number+1, next.offset+next.length, 0
		}
	}
	return p, nil
}
