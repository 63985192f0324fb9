package ground

import (
	"encoding/json"
	"image"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

var (
	sent      = image.Pt(400, 200)
	inPixels  = chat{convention: conventions["pixels"]}
	in1000    = chat{convention: conventions["1000"]}
	inYX      = chat{convention: conventions["yx1000"]}
	protocols = []protocol{kosmos{}, seedX{}, inPixels, in1000, inYX, chat{convention: conventions["1"]}}
	one       = []box{{0.25, 0.5, 0.75, 1}}
	two       = []box{{0.25, 0.5, 0.75, 1}, {0, 0, 0.5, 0.5}}
)

func said(content string) string {
	quoted, _ := json.Marshal(content)
	return `{"choices":[{"message":{"content":` + string(quoted) + `},"finish_reason":"stop"}]}`
}

// replies answer the phrase "a man's hat".
var replies = []struct {
	protocol protocol
	reply    string
	boxes    []box
	error    string
}{
	{kosmos{}, `{"output":"x","entities":[["A man 's hat",[0,9],[[0.25,0.5,0.75,1],[0,0,0.5,0.5]]],["a man",[9,12],[[0,0,1,1]]]]}`, two, ""},
	{kosmos{}, `[{"output":"x","entities":[["a man's hat",[0,9],[[0.25,0.5,0.75,1]]]]}]`, one, ""},
	{kosmos{}, `{"entities":[["a man's hat",[0,9],[]],["<patch_index_1><patch_index_99>",[9,9],[[0,0,1,1]]]]}`, nil, ""},
	{kosmos{}, `{"entities":[]}`, nil, ""},
	{kosmos{}, `{"error":"out of memory"}`, nil, `no "entities"; it said: out of memory`},
	{kosmos{}, `{"generated_text":"<image>. the</image><grounding> A hat"}`, nil, "it said: A hat"},
	{kosmos{}, `[{"entities":[]},{"entities":[]}]`, nil, "unexpected array"},
	{kosmos{}, `{"entities":7}`, nil, "unexpected number in entities"},
	{kosmos{}, `{"entities":[["a man's hat"]]}`, nil, "not [phrase, span, boxes]"},
	{kosmos{}, `{"entities":[["a man's hat",[0,9],[[0,0,1]]]]}`, nil, "3 numbers"},
	{kosmos{}, `{"entities":[["a man's hat",[0,9],[[0,0,100,100]]]]}`, nil, "outside the picture"},

	{seedX{}, `{"text":"<loc-112><loc-168><loc-112><loc-112><box_end> ]] and the green box","error_msg":[]}`, one, ""},
	{seedX{}, `{"text":"<loc-112> <loc-168> <loc-112> <loc-112> <box_end><box_start><loc-56><loc-56><loc-112><loc-112><box_end><box_start><loc-1>"}`, two, ""},
	{seedX{}, `{"text":"<loc-0><loc-0><loc-224><loc-224><box_end>"}`, []box{{-0.5, -0.5, 0.5, 0.5}}, ""},
	{seedX{}, `{"text":"I see none."}`, nil, ""},
	{seedX{}, `{"text":"<loc-1><loc-2>"}`, nil, "has no end"},
	{seedX{}, `{"text":"<loc-1><loc-2><loc-3><box_end>"}`, nil, "4 <loc> tokens"},
	{seedX{}, `{"text":"<loc-1><loc-2><loc-3><loc-99999999999999999999><box_end>"}`, nil, "past 224"},
	{seedX{}, `{"text":"","error_msg":["no room"]}`, nil, "it said: no room"},
	{seedX{}, `null`, nil, `no "text"`},

	{in1000, said(`[{"bbox_2d":[250,500,750,1000],"label":"hat [1]"},{"bbox_2d":[0,0,500,500]}]`), two, ""},
	{in1000, said("Here [as asked]:\n```json\n[{\"bbox_2d\":[250,500,750,1000]}]\n```\nSee {above}."), one, ""},
	{in1000, said("<think>Is it [1,2,3,4]?</think>\n" + `{"bbox_2d":[250,500,750,1000]}` + "\n" + `{"bbox_2d":[0,0,500,500]}`), two, ""},
	{in1000, said(`<ref>hat</ref><box>[[250,500,750,1000],[0,0,500,500]]</box>`), two, ""},
	{inPixels, said(`[{"bbox_2d":[100,100,300,200]}]`), one, ""},
	{inYX, said(`[{"box_2d":[500,250,1000,750]}]`), one, ""},
	{in1000, said(`[]`), nil, ""},
	{in1000, said(`There are none, only 2 dogs.`), nil, ""},
	{in1000, said(`hat(250,500),(750,1000)`), nil, "not JSON; it said: hat(250"},
	{in1000, said(`[{"bbox_2d":[250,500,750,1000]},{"bbox_2d":[1,`), nil, "not valid JSON"},
	{in1000, said(`[{"box_2d":[500,250,1000,750]}]`), nil, `no "bbox_2d"`},
	{in1000, said(`[{"bbox_2d":[0.25,0.5,0.75,1]}]`), nil, "all from 0 to 1"},
	{in1000, said(`[{"bbox_2d":[500,500,100,100]}]`), nil, "ends before it starts"},
	{in1000, said(`[{"bbox_2d":[1,2,"3",4]}]`), nil, "not a list of numbers"},
	{inPixels, said(`[{"bbox_2d":[250,500,750,1000]}]`), nil, "400 by 200 (is the address's boxes= right?)"},
	{in1000, said(strings.Repeat("[2,2,9,9]", maxBoxes+1)), nil, "257 boxes"},
	{in1000, said(" "), nil, "it is empty"},
	{in1000, `{"choices":[{"message":{"content":"[]"},"finish_reason":"length"}]}`, nil, "cut off"},
	{in1000, `{"choices":[{"message":{"content":null,"refusal":"I won't."}}]}`, nil, "refused; it said: I won't."},
	{in1000, `{"error":{"message":"overloaded"}}`, nil, "it said: overloaded"},
}

func TestReplies(t *testing.T) {
	for _, c := range replies {
		s, err := read(c.protocol, []byte(c.reply), sent, "a man's hat")
		if c.error != "" {
			wantError(t, err, c.error)
			continue
		}
		if err != nil || !slices.EqualFunc(s.things, c.boxes, func(got thing, want box) bool { return got.box == want }) {
			t.Errorf("%s gave %v, %v", c.reply, s, err)
		}
	}
}

// A model that is stuck repeats itself. Parsing cannot be cancelled, so in quadratic time this would take hours.
func TestAReplyThatRepeatsItselfIsReadInOnePass(t *testing.T) {
	reply := `{"entities":[],"output":"` + strings.Repeat("<image>", 300_000) + `A hat"}`
	if s, err := read(kosmos{}, []byte(reply), sent, "hat"); err != nil || s.text != "A hat" {
		t.Errorf("got %.99q, %v", s.text, err)
	}
}

// checkReply holds every parser to what an Answer promises, whatever the reply.
func checkReply(t *testing.T, reply []byte) {
	complaint(reply)
	for _, p := range protocols {
		s, err := read(p, reply, sent, "")
		if err != nil {
			continue
		}
		q := query()
		a := (&Finder{protocol: p, server: &server{}}).answer(q, []sighting{s})
		if len(a.Detections) > maxBoxes || len(a.Text) > maxText+len("…") || !utf8.ValidString(a.Text) {
			t.Fatalf("%q gave %+v", reply, a)
		}
		for i, d := range a.Detections {
			b := d.Box
			inside := 0 <= b[0] && b[0] < b[2] && b[2] <= float64(q.Size.X) && 0 <= b[1] && b[1] < b[3] && b[3] <= float64(q.Size.Y)
			if !inside || slices.Contains(a.Detections[:i], d) {
				t.Fatalf("%q gave %+v", reply, a)
			}
		}
	}
}

func TestDamagedReplies(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	pieces := []string{"", "-", "9", "0", "e308", "e-320", ".", ",", "[", "]", "null", "é", "\xff", "<box_end>", "<loc-7>", "```"}
	for range 5000 {
		reply := replies[random.IntN(len(replies))].reply
		at := random.IntN(len(reply))
		checkReply(t, []byte(reply[:at]+pieces[random.IntN(len(pieces))]+reply[at+random.IntN(2):]))
	}
}

func FuzzReply(f *testing.F) {
	for _, c := range replies {
		f.Add([]byte(c.reply))
	}
	f.Fuzz(checkReply)
}
