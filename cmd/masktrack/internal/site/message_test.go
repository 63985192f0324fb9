package site

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"log/slog"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"masktrack/engine/command"
	"masktrack/engine/mask"
)

func idle(handles chan<- *Handle) Runner {
	return func(ctx context.Context, h *Handle) { handles <- h; <-ctx.Done() }
}

func TestTheDocumentedSubjects(t *testing.T) {
	t.Parallel()
	url := serve(t, new(server.Options)).ClientURL()
	client := must(nats.Connect(url))
	defer client.Close()
	all := must(client.SubscribeSync("masktrack.>"))
	check(t, client.Flush())
	s := open(t, Options{NATS: url})
	w := work(t, s, Worker{Name: "one"})
	add(t, s, "door")
	seed(t, s, "door", "van", 10)
	key := "2534e2de1dec24fe"
	for line, want := range map[string]string{
		`{"op":"reserve","id":9,"request":"a1"}`:  `"request":"a1","ok":true`,
		`{"op":"reserve","id":9,"camera":"gate"}`: `but was sent to the subject of \"door\"`,
		`seed`: `"ok":false`,
	} {
		if reply := must(client.Request("masktrack.command."+key, []byte(line), patience)); !strings.Contains(string(reply.Data), want) {
			t.Errorf("%s: %s", line, reply.Data)
		}
	}
	h := w.handle(t, "door")
	h.SetStatus(Status{State: Reconnecting, Error: "cannot open " + h.Camera().Address.Reveal() + " as admin:" + password})

	wanted := map[string]string{
		"result": `{"type":"frame","camera":"door"`,
		"event":  `{"type":"reply","camera":"door"`,
		"status": `{"type":"status","camera":"door","worker":"one","state":"reconnecting","error":"cannot open rtsp://camera.example/live as admin:…"`,
	}
	for len(wanted) > 0 {
		m := must(all.NextMsg(patience))
		if bytes.Contains(m.Data, []byte(password)) {
			t.Fatalf("%s has the password: %s", m.Subject, m.Data)
		}
		kind, ok := strings.CutPrefix(m.Subject, "masktrack.camera."+key+".")
		if ok && m.Header.Get("Masktrack-Epoch") == "" {
			t.Fatalf("%s has no epoch", m.Subject)
		}
		if ok && bytes.HasPrefix(m.Data, []byte(wanted[kind])) {
			delete(wanted, kind)
		}
	}
}

func TestASubscriberThatFallsBehindLosesNothingAndDelaysNobody(t *testing.T) {
	t.Parallel()
	s, handles := open(t, Options{Data: t.TempDir()}), make(chan *Handle, 1)
	start(t, s, Worker{}, idle(handles))
	add(t, s, "door")
	h, slow, quick := <-handles, make(chan Message), subscribe(t, s, "", Results)
	defer must(s.Subscribe("door", func(m Message) { slow <- m }, Results))()
	want := func(i int64, m Message) {
		if !bytes.Contains(m.Line, fmt.Appendf(nil, `"frame":%d,`, i)) {
			t.Fatalf("frame %d came as %s", i, m.Line)
		}
	}
	const sent = 1000
	for i := range int64(sent) {
		h.Result(mask.Frame{Number: i})
		want(i, <-quick)
	}
	for i := range int64(sent) {
		want(i, <-slow)
	}
}

func TestWhatExceedsMaxPayloadLosesItsMasks(t *testing.T) {
	t.Parallel()
	s, handles := open(t, Options{NATS: serve(t, &server.Options{MaxPayload: 4096}).ClientURL()}), make(chan *Handle, 1)
	stop := start(t, s, Worker{}, idle(handles))
	add(t, s, "door")
	h, lines := <-handles, subscribe(t, s, "door", Results, Events)
	stripes := mask.New(image.Rect(0, 0, 100, 99), bytes.Repeat(append(bytes.Repeat([]byte{1}, 100), make([]byte, 100)...), 50))
	h.Result(mask.Frame{Width: 200, Height: 99, State: mask.Tracked, Objects: []mask.Object{
		{ID: 1, Name: "stripes", Mask: stripes}, {ID: 2, Name: "square", Mask: square(0)},
	}})
	rle := stripes.RLE(200, 99)
	h.Event(command.Event{Type: command.Reply, OK: true, Findings: &command.Findings{Found: 1, Masks: []command.Finding{{Mask: rle}}}})
	for _, want := range []string{`"box":[0,0,100,99]`, `"found":1,"note":"the masks are left out`} {
		if m := <-lines; !strings.Contains(string(m.Line), want) {
			t.Errorf("want %s in %s", want, m.Line)
		}
	}
	if _, err := s.Command(t.Context(), command.Command{Op: command.Seed, Mask: &rle}); !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), "max_payload") {
		t.Errorf("a long command: %v", err)
	}
	stop()
	start(t, s, Worker{}, idle(handles))
	if o := (<-handles).Saved().Objects; len(o) != 2 || o[0].Mask != nil || *o[0].Box != [4]float64{0, 0, 0.5, 1} || o[1].Mask == nil {
		t.Errorf("saved %s", encode(o))
	}
}

func TestACameraIsOnlyEverOnTheNetwork(t *testing.T) {
	for _, text := range []string{"clip.mp4", "/dev/video0", "file:///clip.mp4", "v4l2:///dev/video0", "admin:" + password + "@cam.example"} {
		if _, err := ParseAddress(text); !errors.Is(err, ErrInvalid) || strings.Contains(err.Error(), password) {
			t.Errorf("%q gives %v", text, err)
		}
	}
	c := camera("door")
	var shown strings.Builder
	fmt.Fprintf(&shown, "%+v %#v %v %s", c, c, struct{ c Camera }{c}, must(json.Marshal(c)))
	slog.New(slog.NewTextHandler(&shown, nil)).Info("", "camera", c)
	if strings.Contains(shown.String(), password) {
		t.Errorf("the password shows in %s", &shown)
	}
}
