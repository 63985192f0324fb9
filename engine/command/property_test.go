package command

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"masktrack/engine/mask"
)

// randomName is never empty, and has what could break a line, a JSON string or XML.
func randomName(random *rand.Rand, alphabet string) string {
	letters := []rune(alphabet)
	name := make([]rune, 1+random.IntN(8))
	for i := range name {
		name[i] = letters[random.IntN(len(letters))]
	}
	return string(name)
}

const awkward = "aNI:\"'\\<>&{}犬😀"

func randomPoint(random *rand.Rand) Point { return Point{X: random.Float64(), Y: random.Float64()} }

func randomCommand(random *rand.Rand) Command {
	name := func() string { return randomName(random, awkward+", \n\r\t\u2028\uFEFF") }
	c := Command{Op: []Op{Seed, Refine, Drop}[random.IntN(3)], Camera: name(), Name: name()}
	c.Request, _ = appendJSON(nil, []any{name(), random.Int64()}[random.IntN(2)])
	switch random.IntN(3) {
	case 0:
		c.Frame = new(random.Int64())
	case 1:
		c.PTS = new(time.Duration(random.Int64()))
	}
	switch {
	case c.Op == Drop:
	case c.Op == Seed && random.IntN(3) == 0:
		off := random.Uint32N(600)
		c.Mask = &mask.RLE{Width: 30, Height: 20, Counts: []uint32{off, 600 - off}}
	default:
		c.Normalized, c.Points = random.IntN(2) == 0, []Point{randomPoint(random)}
		for range random.IntN(3) {
			c.Points = append(c.Points, Point{X: random.Float64(), Off: true})
		}
		if random.IntN(2) == 0 {
			c.Box = &[4]float64{-random.Float64(), 0, 1, 1 + random.Float64()}
		}
	}
	return c
}

func TestAnyCommandsSurviveAStreamCutAnywhere(t *testing.T) {
	random, r := rand.New(rand.NewPCG(8, 1)), NewReader("control")
	for range 300 {
		var want, got []Command
		var stream []byte
		for i := range 1 + random.IntN(4) {
			c := randomCommand(random)
			line, err := c.MarshalJSON()
			if err != nil {
				t.Fatal(err)
			}
			c.Origin = Origin{Source: "control", Line: i + 1}
			want, stream = append(want, c), append(append(stream, line...), '\n')
		}
		emit := func(c Command, err error) {
			if got = append(got, c); err != nil {
				t.Error(err)
			}
		}
		for rest := stream; len(rest) > 0; {
			n := 1 + random.IntN(len(rest))
			r.Feed(rest[:n], emit)
			rest = rest[n:]
		}
		if r.End(emit); !reflect.DeepEqual(got, want) {
			t.Fatalf("%s reads back as %+v", stream, got)
		}
	}
}

func TestNoPartOfACommandIsTakenForOne(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 2))
	for range 1000 {
		line, _ := randomCommand(random).MarshalJSON()
		if part := line[:random.IntN(len(line))]; new(Command).UnmarshalJSON(part) == nil {
			t.Fatalf("%s is accepted", part)
		}
	}
}

func TestAnySeedsSurviveTheShorthand(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 3))
	for range 500 {
		var want []Command
		var text strings.Builder
		for i := range 1 + random.IntN(4) {
			c, p := Command{Op: Seed, Name: fmt.Sprint(randomName(random, awkward), i), Origin: Origin{Source: "seeds"}}, randomPoint(random)
			fmt.Fprintf(&text, "%s%s:%v,%v", randomName(random, " \t\n"), c.Name, p.X, p.Y)
			if random.IntN(2) == 0 {
				c.Points = []Point{p}
			} else {
				c.Box = &[4]float64{p.X, p.Y, 1 + random.ExpFloat64(), 1e3}
				fmt.Fprintf(&text, ",%v,1e3", c.Box[2])
			}
			want = append(want, c)
		}
		if got, err := ParseSeeds(text.String()); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q gives %+v, %v", &text, got, err)
		}
	}
}

func TestAnyReplySurvivesItsLine(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 4))
	for range 500 {
		c := randomCommand(random)
		want := c.Reply([]error{nil, fmt.Errorf("no %s", c.Name)}[random.IntN(2)])
		line := want.AppendJSON(nil)
		var got Event
		if err := json.Unmarshal(line, &got); err != nil || !reflect.DeepEqual(got, want) || strings.Contains(string(line), "\n") {
			t.Fatalf("%s reads back as %+v, %v", line, got, err)
		}
	}
}

func FuzzEvent(f *testing.F) {
	f.Add(`{"type":"reply","camera":"a","request":"1","ok":false,"error":"no","source":"control","line":3}`)
	f.Add(`{"type":"reply","ok":true,"masks":[{"mask":{"size":[4,6],"counts":"9220003"}}]}`)
	f.Add(`{"type":"reply","masks":[{}]}`)
	f.Add(`{"type":"ready","model":"m","input_size":64}`)
	f.Add(`{"type":"stats","cameras":[{"camera":"a","objects":[{"id":1}]}],"engines":[{}]}`)
	f.Fuzz(func(t *testing.T, line string) {
		var first, second Event
		if first.UnmarshalJSON([]byte(line)) != nil {
			return
		}
		written := first.AppendJSON(nil)
		if err := second.UnmarshalJSON(written); err != nil || string(second.AppendJSON(nil)) != string(written) {
			t.Fatalf("%s reads back as %+v, %v", written, second, err)
		}
	})
}
