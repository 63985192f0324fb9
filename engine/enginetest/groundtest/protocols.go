package groundtest

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

type object = map[string]any

var kosmosPrompt = regexp.MustCompile(`^(?:<grounding>)?(?:<phrase> ([^<]+)</phrase>|[^<]+)$`)

// Kosmos2 starts Kosmos-2 on LitServe, and gives its name as a finder. Corners fall on the centres of a 32 by 32 grid.
func Kosmos2(tb testing.TB, m Model) string {
	tb.Helper()
	return "kosmos2@" + serve(tb, "/predict", func(r *http.Request) (any, error) {
		file, _, err := r.FormFile("content") // which a part with no file name is not
		if err != nil {
			return nil, err
		}
		defer file.Close()
		picture, err := io.ReadAll(file)
		_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice a client that leaves
		prompt := kosmosPrompt.FindStringSubmatch(r.FormValue("prompt"))
		if err != nil || prompt == nil {
			return nil, errors.Join(err, fmt.Errorf("prompt %q", r.FormValue("prompt")))
		}
		things, _, err := m.ask(r, picture, prompt[0], prompt[1])
		caption, entities := "An image of", []any{}
		for _, t := range things {
			for i, v := range t.Box {
				t.Box[i] = (min(math.Floor(v*32), 31) + 0.5) / 32
			}
			name := cmp.Or(t.Name, prompt[1])
			caption += " " + name
			entities = append(entities, []any{name, []int{len(caption) - len(name), len(caption)}, [][4]float64{t.Box}})
		}
		return object{"generated_text": "<image>. the, to</image><grounding> " + caption, "output": caption, "entities": entities}, err
	})
}

var seedXPrompt = regexp.MustCompile(`^(?:\[INST\] <image>Where is ([^<\[]+)\? Show me the location\. \[/INST\]\n|<image>([^<\[]+) )$`)

// SeedX starts SEED-X on Flask, and gives its name as a finder.
func SeedX(tb testing.TB, m Model) string {
	tb.Helper()
	return "seedx@" + serve(tb, "/generate", func(r *http.Request) (any, error) {
		var q struct {
			Text         string   `json:"text"`
			Images       [][]byte `json:"images"`
			MaxNewTokens int      `json:"max_new_tokens"`
			ForceBox     bool     `json:"force_bbox"`
		}
		if err := readJSON(r, &q); err != nil {
			return nil, err
		}
		prompt := seedXPrompt.FindStringSubmatch(q.Text)
		if prompt == nil || len(q.Images) != 1 || q.MaxNewTokens < 5 || !q.ForceBox {
			return nil, fmt.Errorf("text %q, %d images, %d tokens, force_bbox %v", q.Text, len(q.Images), q.MaxNewTokens, q.ForceBox)
		}
		things, _, err := m.ask(r, q.Images[0], q.Text, prompt[1]+prompt[2])
		var boxes []string
		for _, t := range things {
			b := t.Box
			boxes = append(boxes, fmt.Sprintf("<loc-%.0f> <loc-%.0f><loc-%.0f> <loc-%.0f> <box_end>",
				112*(b[0]+b[2]), 112*(b[1]+b[3]), 224*(b[2]-b[0]), 224*(b[3]-b[1])))
		}
		// The first <box_start> was the request's.
		return object{"text": strings.Join(boxes, " <box_start> ") + " ]]", "images": []string{}, "error_msg": []string{}}, err
	})
}

var chatPhrase = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// OpenAI starts a chat completions server whose model writes boxes in the given convention (pixels, 1, 1000 or yx1000),
// and gives its name as a finder.
func OpenAI(tb testing.TB, boxes string, m Model) string {
	tb.Helper()
	return "openai:test/model@" + serve(tb, "/v1/chat/completions", func(r *http.Request) (any, error) {
		picture, prompt, err := readChat(r)
		if err != nil {
			return nil, err
		}
		phrase, err := strconv.Unquote(chatPhrase.FindString(prompt))
		if err != nil {
			return nil, fmt.Errorf("prompt %q: %w", prompt, err)
		}
		things, size, err := m.ask(r, picture, prompt, phrase)
		var found []string
		for _, t := range things {
			b := t.Box
			found = append(found, "\t{"+map[string]string{
				"pixels": fmt.Sprintf(`"bbox_2d": [%.0f, %.0f, %.0f, %.0f]`,
					b[0]*float64(size.X), b[1]*float64(size.Y), b[2]*float64(size.X), b[3]*float64(size.Y)),
				"1":      fmt.Sprintf(`"bbox_2d": [%.3f, %.3f, %.3f, %.3f]`, b[0], b[1], b[2], b[3]),
				"1000":   fmt.Sprintf(`"bbox_2d": [%.0f, %.0f, %.0f, %.0f]`, 1000*b[0], 1000*b[1], 1000*b[2], 1000*b[3]),
				"yx1000": fmt.Sprintf(`"box_2d": [%.0f, %.0f, %.0f, %.0f]`, 1000*b[1], 1000*b[0], 1000*b[3], 1000*b[2]),
			}[boxes]+`, "label": "in its own words"}`)
		}
		message := object{"role": "assistant", "content": "```json\n[\n" + strings.Join(found, ",\n") + "\n]\n```", "refusal": nil}
		return object{"object": "chat.completion", "choices": []object{{"index": 0, "message": message, "finish_reason": "stop"}}}, err
	}) + "/v1?boxes=" + boxes
}

func readChat(r *http.Request) (picture []byte, prompt string, err error) {
	var q struct {
		Model    string
		Stream   bool
		Messages []struct {
			Role    string
			Content []struct {
				Type, Text string
				ImageURL   struct{ URL string } `json:"image_url"`
			}
		}
	}
	if err := readJSON(r, &q); err != nil {
		return nil, "", err
	}
	if q.Model != "test/model" || q.Stream || len(q.Messages) != 1 || q.Messages[0].Role != "user" {
		return nil, "", fmt.Errorf("model %q, stream %v, %d messages", q.Model, q.Stream, len(q.Messages))
	}
	for _, part := range q.Messages[0].Content {
		if part.Type == "text" {
			prompt += part.Text
		} else if data, ok := strings.CutPrefix(part.ImageURL.URL, "data:image/jpeg;base64,"); ok && part.Type == "image_url" {
			picture, err = base64.StdEncoding.DecodeString(data)
		}
	}
	return picture, prompt, err
}

func readJSON(r *http.Request, into any) error {
	if kind := r.Header.Get("Content-Type"); kind != "application/json" {
		return fmt.Errorf("content type %q", kind)
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	return json.Unmarshal(body, into)
}
