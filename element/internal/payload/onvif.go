package payload

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"slices"
)

// ONVIF carries an XML document in each message, with no header: only the marker bit says where one ends.
var ONVIF = &Format{Encoding: "VND.ONVIF.METADATA", cut: cutDocument, join: joinDocument}

func cutDocument(document []byte, room int) [][]byte {
	return slices.Collect(slices.Chunk(document, room))
}

// joinDocument takes the unbroken run of pieces round p. After a hole, only its text can say whether it is whole.
func joinDocument(j *Joiner, p *piece) ([]byte, error) {
	run := j.toMarker(p)
	if run == nil {
		return nil, nil
	}
	slices.Reverse(run)
	for before := j.held(p.plus(-1)); before != nil && !before.last; before = j.held(before.plus(-1)) {
		run = append(run, before)
	}
	slices.Reverse(run)
	document, err := j.concatenate(run)
	if err != nil || len(run) > MaxPackets {
		j.release(run...)
		return nil, errTooLarge
	}
	before := j.pieces[run[0].plus(-1)]
	afterHole := before == nil || !before.last
	switch {
	case isDocument(document):
		j.release(run...)
		return document, nil
	case afterHole:
		return nil, nil
	}
	j.release(run...)
	return nil, errors.New("a document is not a well-formed MetadataStream")
}

// toMarker returns the pieces from p to the next with the marker bit, or nil if one is missing.
func (j *Joiner) toMarker(p *piece) (run []*piece) {
	for ; p != nil && len(run) < MaxPackets; p = j.held(p.plus(1)) {
		if run = append(run, p); p.last {
			return run
		}
	}
	return nil
}

// isDocument reports whether text is well-formed XML with a MetadataStream for its root.
func isDocument(text []byte) bool {
	decoder := xml.NewDecoder(bytes.NewReader(bytes.Trim(text, "\uFEFF\x00")))
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	rooted := false
	for {
		token, err := decoder.Token()
		if err != nil {
			return rooted && errors.Is(err, io.EOF)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if token.Name.Local != "MetadataStream" || decoder.Skip() != nil {
				return false
			}
			rooted = true
		case xml.CharData:
			if len(bytes.TrimSpace(token)) > 0 {
				return false
			}
		}
	}
}
