package ground

import (
	"image"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"masktrack/engine/enginetest/groundtest"
	"masktrack/engine/internal/find"
)

// A card is a Picture of a red rectangle on blue.
type card image.Rectangle

func (c card) Scale(dst []byte, width, height int, region image.Rectangle) error {
	for i := range width * height {
		at := image.Pt((2*(i%width)+1)*region.Dx()/(2*width), (2*(i/width)+1)*region.Dy()/(2*height))
		colour := [3]byte{0, 0, 255}
		if at.Add(region.Min).In(image.Rectangle(c)) {
			colour = [3]byte{255, 0, 0}
		}
		copy(dst[3*i:], colour[:])
	}
	return nil
}

func query(phrases ...string) find.Query {
	return find.Query{Picture: card{}, Size: image.Pt(128, 64), Phrases: phrases}
}

// servers start each protocol. A box comes back within step of where it is, as a share of the side.
var servers = map[string]struct {
	start func(testing.TB, groundtest.Model) string
	step  float64
}{
	"kosmos2":       {groundtest.Kosmos2, 1.0 / 64},
	"seedx":         {groundtest.SeedX, 1.0 / 224},
	"seedx base":    {func(tb testing.TB, m groundtest.Model) string { return groundtest.SeedX(tb, m) + "?template=base" }, 1.0 / 224},
	"openai pixels": {chatIn("pixels"), 0.5 / minSide},
	"openai 1":      {chatIn("1"), 0.001},
	"openai 1000":   {chatIn("1000"), 0.001},
	"openai yx1000": {chatIn("yx1000"), 0.001},
}

func chatIn(boxes string) func(testing.TB, groundtest.Model) string {
	return func(tb testing.TB, m groundtest.Model) string { return groundtest.OpenAI(tb, boxes, m) }
}

// named makes the client for KIND[:MODEL]@URL.
func named(finder string) (*Finder, error) {
	head, address, _ := strings.Cut(finder, "@")
	kind, model, _ := strings.Cut(head, ":")
	return New(kind, model, address)
}

func open(t *testing.T, finder string) *Finder {
	t.Helper()
	f, err := named(finder)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.Close)
	return f
}

// raw starts a server that keeps to no protocol, and gives its host and port.
func raw(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		handle(w, r)
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func says(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}
