package ground

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"net/url"
	"strconv"
	"strings"
)

// chat is a vision model behind OpenAI's chat completions.
type chat struct {
	model       string
	convention  convention
	temperature *float64 // nil leaves it to the server
}

func openChat(model string, options url.Values) (protocol, error) {
	c := chat{model: model}
	var known bool
	if c.convention, known = conventions[options.Get("boxes")]; !known {
		return nil, errors.New("the address must say how the model writes boxes: end it with ?boxes=1000 (Qwen3-VL), " +
			"?boxes=pixels (Qwen2.5-VL), ?boxes=yx1000 (Gemini) or ?boxes=1")
	}
	if given := cmp.Or(options.Get("temperature"), "0"); given != "default" {
		t, err := strconv.ParseFloat(given, 64)
		if err != nil || !(t >= 0 && t <= 2) {
			return nil, errors.New("temperature must be from 0 to 2, or default")
		}
		c.temperature = &t
	}
	return c, nil
}

func (chat) size(frame image.Point) image.Point { return fit(frame) }

// request sets no limit on tokens: servers disagree on its name, and the caller's time-out ends a model that runs on.
func (c chat) request(s upload, phrase string) (string, []byte, error) {
	type object = map[string]any
	prompt := fmt.Sprintf("Locate every instance of %q in the image. Answer with only a JSON list that has one %s. "+
		"If there is none, answer [].", phrase, c.convention.describe(s.size))
	request := object{"model": c.model, "stream": false, "messages": []object{{"role": "user", "content": []object{
		{"type": "image_url", "image_url": object{"url": "data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(s.jpeg)}},
		{"type": "text", "text": prompt},
	}}}}
	if c.temperature != nil {
		request["temperature"] = *c.temperature
	}
	body, err := json.Marshal(request)
	return "application/json", body, err
}

type chatReply struct {
	Choices []struct {
		Message struct {
			Content string `json:"content"`
			Refusal string `json:"refusal"`
		} `json:"message"`
		FinishReason string `json:"finish_reason"`
	} `json:"choices"`
}

func (c chat) parse(reply []byte, sent image.Point, _ string) (sighting, error) {
	var r chatReply
	if err := decode(reply, &r); err != nil {
		return sighting{}, err
	}
	if len(r.Choices) == 0 {
		return sighting{text: complaint(reply)}, errors.New(`it has no "choices"`)
	}
	choice := r.Choices[0]
	text := choice.Message.Content
	if _, answer, thought := strings.Cut(text, "</think>"); thought { // whose drafts of boxes do not count
		text = answer
	}
	s := sighting{text: strings.TrimSpace(text)}
	switch {
	case choice.Message.Refusal != "" || choice.FinishReason == "content_filter":
		return sighting{text: choice.Message.Refusal}, errors.New("the model refused")
	case choice.FinishReason == "length":
		return s, errors.New("it was cut off at the server's limit on tokens")
	case s.text == "":
		return s, errors.New("it is empty")
	}
	var err error
	s.things, err = c.convention.read(s.text, sent)
	return s, err
}
