package mask

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
)

// COCO's compressed counts hold each number in groups of five bits, lowest first, one character a group.
// From the fourth count on, the number is the difference from the count two before.
const (
	groupBase = '0'
	groupBits = 5
	groupMask = 1<<groupBits - 1
	groupSign = 0x10 // in the last group: the number is negative
	groupMore = 0x20 // another group follows
	maxGroups = 7    // enough for any difference of two uint32s
)

// MarshalJSON writes {"size":[height,width],"counts":"…"}, with compressed counts. The zero RLE is null.
func (r RLE) MarshalJSON() ([]byte, error) {
	if r.Width == 0 && r.Height == 0 && r.Counts == nil {
		return []byte("null"), nil
	}
	out := fmt.Appendf(make([]byte, 0, 48+2*len(r.Counts)), `{"size":[%d,%d],"counts":"`, r.Height, r.Width)
	for i, count := range r.Counts {
		n := int64(count)
		if i > 2 {
			n -= int64(r.Counts[i-2])
		}
		for more := true; more; {
			group := byte(n & groupMask)
			n >>= groupBits
			if group&groupSign != 0 {
				more = n != -1
			} else {
				more = n != 0
			}
			if more {
				group |= groupMore
			}
			if groupBase+group == '\\' {
				out = append(out, '\\')
			}
			out = append(out, groupBase+group)
		}
	}
	return append(out, `"}`...), nil
}

// UnmarshalJSON reads COCO RLE with compressed or listed counts, and validates it.
func (r *RLE) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	var fields struct {
		Size   json.RawMessage `json:"size"`
		Counts json.RawMessage `json:"counts"`
	}
	if json.Unmarshal(data, &fields) != nil {
		return errors.New(`mask must be COCO RLE: {"size":[height,width],"counts":…}`)
	}
	size, err := parseList(fields.Size)
	if err != nil || len(size) != 2 {
		return errors.New("mask size must be [height,width], two positive whole numbers")
	}
	counts, err := parseCounts(fields.Counts)
	if err != nil {
		return fmt.Errorf("mask counts: %w", err)
	}
	parsed := RLE{Height: int(size[0]), Width: int(size[1]), Counts: counts}
	if err := parsed.Validate(); err != nil {
		return err
	}
	*r = parsed
	return nil
}

func parseCounts(raw json.RawMessage) ([]uint32, error) {
	var text string
	if bytes.HasPrefix(raw, []byte(`"`)) && json.Unmarshal(raw, &text) == nil {
		return decompress(text)
	}
	return parseList(raw)
}

// parseList reads a well-formed JSON value as a list of whole numbers, which may be spelled like 3.0.
func parseList(raw json.RawMessage) ([]uint32, error) {
	if !bytes.HasPrefix(raw, []byte("[")) {
		return nil, errors.New("must be a string or a list of numbers")
	}
	items := bytes.TrimSpace(raw[1 : len(raw)-1])
	if len(items) == 0 {
		return nil, nil
	}
	var list []uint32
	for item := range bytes.SplitSeq(items, []byte(",")) {
		item = bytes.TrimSpace(item)
		n, err := strconv.ParseFloat(string(item), 64)
		if err != nil || n < 0 || n > math.MaxUint32 || n != math.Trunc(n) {
			return nil, fmt.Errorf("item %d is %.24s, not a whole number from 0 to %d", len(list), item, uint32(math.MaxUint32))
		}
		list = append(list, uint32(n))
	}
	return list, nil
}

func decompress(text string) ([]uint32, error) {
	var counts []uint32
	var n int64
	groups := 0
	for offset, char := range text {
		group := int64(char - groupBase)
		if group < 0 || group > groupMore|groupMask {
			return nil, fmt.Errorf("%q at offset %d is not a character of compressed RLE", char, offset)
		}
		if groups == maxGroups {
			return nil, fmt.Errorf("run %d is too long", len(counts))
		}
		n |= (group & groupMask) << (groupBits * groups)
		groups++
		if group&groupMore != 0 {
			continue
		}
		if group&groupSign != 0 {
			n -= 1 << (groupBits * groups)
		}
		if len(counts) > 2 {
			n += int64(counts[len(counts)-2])
		}
		if n < 0 || n > math.MaxUint32 {
			return nil, fmt.Errorf("run %d has the impossible length %d", len(counts), n)
		}
		counts = append(counts, uint32(n))
		n, groups = 0, 0
	}
	if groups > 0 {
		return nil, errors.New("the string ends in the middle of a run")
	}
	return counts, nil
}
