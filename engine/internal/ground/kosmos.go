package ground

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"image"
	"mime/multipart"
	"net/url"
	"regexp"
	"strings"
)

// kosmos is Kosmos-2 on LitServe.
type kosmos struct{}

func openKosmos(string, url.Values) (protocol, error) { return kosmos{}, nil }

// size is square, at twice the model's side, so that boxes are shares of the whole frame whether the server
// stretches a picture or crops it.
func (kosmos) size(image.Point) image.Point { return image.Pt(448, 448) }

func (kosmos) request(s upload, phrase string) (string, []byte, error) {
	prompt := "<grounding>An image of"
	if phrase != "" {
		prompt = "<grounding><phrase> " + phrase + "</phrase>"
	}
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, err := form.CreateFormFile("content", "frame.jpg")
	if err != nil {
		return "", nil, err
	}
	_, err = file.Write(s.jpeg)
	err = errors.Join(err, form.WriteField("prompt", prompt), form.Close())
	return form.FormDataContentType(), body.Bytes(), err
}

type kosmosReply struct {
	GeneratedText string               `json:"generated_text"`
	Output        string               `json:"output"`
	Entities      *[][]json.RawMessage `json:"entities"`
}

var kosmosTag = regexp.MustCompile(`<[^<>]*>`)

// kosmosWords leaves out the picture's stand-in tokens, which come first, and any tag. One expression for both would take
// quadratic time on a reply that repeats <image>.
func kosmosWords(text string) string {
	if _, words, marked := strings.Cut(text, "</image>"); marked {
		text = words
	}
	return strings.TrimSpace(kosmosTag.ReplaceAllString(text, ""))
}

func (kosmos) parse(reply []byte, _ image.Point, phrase string) (sighting, error) {
	var batch []json.RawMessage
	if json.Unmarshal(reply, &batch) == nil && len(batch) == 1 { // from a server whose batches hold one request
		reply = batch[0]
	}
	var r kosmosReply
	if err := decode(reply, &r); err != nil {
		return sighting{}, err
	}
	s := sighting{text: kosmosWords(cmp.Or(r.Output, r.GeneratedText))}
	if r.Entities == nil {
		return sighting{text: cmp.Or(s.text, complaint(reply))}, errors.New(`it has no "entities"`)
	}
	for _, entity := range *r.Entities {
		var name string
		var boxes [][]float64
		if len(entity) != 3 || json.Unmarshal(entity[0], &name) != nil || json.Unmarshal(entity[2], &boxes) != nil {
			return s, errors.New("an entity is not [phrase, span, boxes]")
		}
		// A box that follows no phrase is named by its own tags. After a phrase, the model goes on to name other things.
		name = kosmosWords(name)
		if name == "" || phrase != "" && letters(name) != letters(phrase) {
			continue
		}
		for _, numbers := range boxes {
			b, err := corners(numbers, 1, 1)
			if err != nil {
				return s, err
			}
			s.things = append(s.things, thing{name, b})
		}
	}
	return s, nil
}
