package onvif

import (
	"bytes"
	"encoding/xml"
	"image"
	"strconv"
	"strings"
)

func appendPoint(dst []byte, element string, p image.Point) []byte {
	dst = append(append(dst, '<'), element...)
	return append(appendNumber(appendNumber(dst, "x", p.X), "y", p.Y), "/>"...)
}

// appendNumber appends an attribute whose value is in units.
func appendNumber(dst []byte, name string, value int) []byte {
	dst = append(append(append(dst, ' '), name...), `="`...)
	return append(strconv.AppendFloat(dst, float64(value)/unit, 'f', -1, 64), '"')
}

// appendText appends text for an attribute or an element. XML cannot hold most control characters, even as
// references, so each becomes Unicode's picture of it.
func appendText(dst []byte, text string) []byte {
	text = strings.Map(func(r rune) rune {
		if r < ' ' && r != '\t' && r != '\n' && r != '\r' {
			return '␀' + r
		}
		return r
	}, text)
	out := bytes.NewBuffer(dst)
	_ = xml.EscapeText(out, []byte(text)) // a bytes.Buffer does not fail
	return out.Bytes()
}
