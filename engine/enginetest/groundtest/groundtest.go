// Package groundtest has grounding servers for tests, on the loopback address. Each speaks its protocol as strictly as
// the real one, and leaves the seeing to a function.
package groundtest

import (
	"bytes"
	"context"
	"encoding/json"
	"image"
	"image/jpeg"
	"net/http"
	"net/http/httptest"
	"testing"
)

// A Question is one request.
type Question struct {
	Image  image.Image // as it was sent, which is not at the frame's size
	Prompt string
	Phrase string // from the prompt; empty when a caption is wanted
	Header http.Header
}

// A Thing is what a Model sees.
type Thing struct {
	Name string     // only Kosmos-2 reports it; if empty, it is the phrase
	Box  [4]float64 // left, top, right and bottom, from 0 to 1
}

// A Model answers a question, and may take its time. Its context ends when the client gives up.
type Model func(ctx context.Context, q Question) []Thing

// Sees is the Model that always sees the same.
func Sees(things ...Thing) Model {
	return func(context.Context, Question) []Thing { return things }
}

// serve answers route with what answer returns, as JSON, and gives the server's URL. A request that breaks the
// protocol fails the test.
func serve(tb testing.TB, route string, answer func(*http.Request) (any, error)) string {
	tb.Helper()
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+route, func(w http.ResponseWriter, r *http.Request) {
		reply, err := answer(r)
		if err != nil {
			if r.Context().Err() == nil {
				tb.Errorf("the grounding server got a bad request: %v", err)
			}
			http.Error(w, "<!doctype html><title>500 Internal Server Error</title>", http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(reply) // the client may have gone
	})
	server := httptest.NewServer(mux)
	tb.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

// ask shows the model a JPEG.
func (m Model) ask(r *http.Request, picture []byte, prompt, phrase string) ([]Thing, image.Point, error) {
	img, err := jpeg.Decode(bytes.NewReader(picture))
	if err != nil {
		return nil, image.Point{}, err
	}
	return m(r.Context(), Question{img, prompt, phrase, r.Header}), img.Bounds().Size(), nil
}
