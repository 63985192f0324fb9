package ground

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// seedX is SEED-X on Flask. The server applies no template, so the client has the model's.
type seedX struct{ template string }

var seedXTemplates = map[string]string{
	"instruct": "[INST] <image>Where is %s? Show me the location. [/INST]\n",
	"base":     "<image>%s ", // the server adds "[[ <box_start>", which the model's authors set after a space
}

func openSeedX(_ string, options url.Values) (protocol, error) {
	template, ok := seedXTemplates[cmp.Or(options.Get("template"), "instruct")]
	if !ok {
		return nil, errors.New("template must be instruct or base")
	}
	return seedX{template}, nil
}

func (seedX) size(frame image.Point) image.Point { return fit(frame) }

func (p seedX) request(s upload, phrase string) (string, []byte, error) {
	body, err := json.Marshal(map[string]any{
		"text":           fmt.Sprintf(p.template, phrase),
		"images":         [][]byte{s.jpeg}, // as padded base64
		"max_new_tokens": 256,
		"force_bbox":     true, // or a server that draws boxes replaces every one by words
	})
	return "application/json", body, err
}

const seedXSide = 224

var seedXLocation = regexp.MustCompile(`<loc-(\d+)>`)

func (seedX) parse(reply []byte, _ image.Point, _ string) (sighting, error) {
	var r struct {
		Text   *string  `json:"text"`
		Errors []string `json:"error_msg"`
	}
	if err := decode(reply, &r); err != nil {
		return sighting{}, err
	}
	if len(r.Errors) > 0 {
		return sighting{text: strings.Join(r.Errors, "; ")}, errors.New("it is an error")
	}
	if r.Text == nil {
		return sighting{text: complaint(reply)}, errors.New(`it has no "text"`)
	}
	s := sighting{text: strings.TrimSpace(*r.Text)}
	for part := range strings.SplitAfterSeq(s.text, "<box_end>") {
		if !strings.HasSuffix(part, "<box_end>") {
			if len(s.things) == 0 && strings.Contains(part, "<loc-") {
				return s, errors.New("its box has no end")
			}
			break // words, or a box on which the tokens ran out
		}
		b, err := seedXBox(part)
		if err != nil {
			return s, err
		}
		s.things = append(s.things, thing{box: b})
	}
	return s, nil
}

// seedXBox reads a centre and a size. Such a box may well pass the picture's edge.
func seedXBox(text string) (box, error) {
	var n [4]float64
	tokens := seedXLocation.FindAllStringSubmatch(text, len(n)+1)
	if len(tokens) != len(n) {
		return box{}, errors.New("a box does not have 4 <loc> tokens")
	}
	for i, token := range tokens {
		value, err := strconv.Atoi(token[1])
		if err != nil || value > seedXSide {
			return box{}, fmt.Errorf("a <loc> token is past %d", seedXSide)
		}
		n[i] = float64(value) / seedXSide
	}
	return box{n[0] - n[2]/2, n[1] - n[3]/2, n[0] + n[2]/2, n[1] + n[3]/2}, nil
}
