package command

import (
	"encoding/json"
	"errors"
	"reflect"
	"testing"
)

func TestEventJSON(t *testing.T) {
	seed := Command{Camera: "door", Name: "dog", Request: json.RawMessage(`"a1"`), Origin: Origin{"control", 3}}
	for line, event := range map[string]Event{
		`{"type":"ready","model":"sam2.1-tiny","device":"cpu","precision":"fp32","search":"whole","input_size":512,"reason":"no GPU"}`: {
			Type: Ready, Model: "sam2.1-tiny", Device: "cpu", Precision: "fp32", Search: "whole", InputSize: 512, Reason: "no GPU",
		},
		`{"type":"reply","camera":"door","name":"dog","request":"a1","ok":true,"error":null,"source":"control","line":3}`: seed.Reply(nil),
		`{"type":"reply","request":null,"ok":false,"error":"seeds: bad","source":"seeds","line":0}`: Command{
			Origin: Origin{Source: "seeds"},
		}.Reply(errors.New("bad")),
		`{"type":"appeared","camera":"0","frame":0,"id":1,"name":"a\n\"b\""}`: {
			Type: Appeared, Camera: "0", Frame: new(int64(0)), ID: 1, Name: "a\n\"b\"",
		},
	} {
		if got := string(event.AppendJSON([]byte("before "))); got != "before "+line {
			t.Errorf("got  %s\nwant before %s", got, line)
		}
		var got Event
		if err := json.Unmarshal([]byte(line), &got); err != nil || !reflect.DeepEqual(got, event) {
			t.Errorf("read %+v, %v; want %+v", got, err, event)
		}
	}
}

func TestEventLeavesOutWhatDoesNotBelong(t *testing.T) {
	for want, event := range map[string]Event{
		`{"type":"hidden","id":2}`: {Type: Hidden, ID: 2, OK: true, Model: "m"},
		`{"type":"reply","request":null,"ok":true,"error":null,"source":"","line":0}`: {
			Type: Reply, OK: true, Request: json.RawMessage("not JSON"), Device: "cpu",
		},
	} {
		if got, err := json.Marshal(event); err != nil || string(got) != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestRefusalBeginsWithItsOrigin(t *testing.T) {
	for want, origin := range map[string]Origin{"control line 3: bad": {"control", 3}, "command: bad": {}} {
		if got := (Command{Origin: origin}).Reply(errors.New("bad")).Error; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
