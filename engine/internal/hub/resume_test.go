package hub

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// leavePart leaves in the cache what a broken download would.
func leavePart(t *testing.T, data []byte) {
	t.Helper()
	must(t, os.MkdirAll(toyDir(), 0o755))
	must(t, os.WriteFile(filepath.Join(toyDir(), weightsPart), data, 0o644))
}

func TestTheNextRunGoesOnThroughARedirect(t *testing.T) {
	asked := make(chan string, 10)
	m := newMirror(t, func(w http.ResponseWriter, r *http.Request, n int64) {
		switch {
		case n <= 1+int64(len(retryDelays)):
			sendHalf(w)
		case !r.URL.Query().Has("signed"):
			http.Redirect(w, r, r.URL.Path+"?signed", http.StatusFound)
		default:
			asked <- r.Header.Get("Range")
			sendRange(w, r)
		}
	})
	_, err := Resolve(t.Context(), toy, Options{})
	wantError(t, err, weightsFile, m.URL, "unexpected EOF")
	wantCached(t, configFile, weightsPart)

	mustResolve(t, Options{Progress: func(_ string, done, total int64) {
		if done <= total/2 {
			t.Errorf("progress went back to %d of %d", done, total)
		}
	}})
	wantCached(t, configFile, weightsFile)
	if got := <-asked; got != "bytes=80000-" || len(asked) > 0 {
		t.Errorf("asked for %q, and then %d times more", got, len(asked))
	}
}

func TestADownloadGoesOnForAsLongAsBytesCome(t *testing.T) {
	const step = 16_000
	weights := toyFiles[weightsFile]
	for name, promised := range map[string]func(from int) int{
		"the connection breaks":       func(int) int { return len(weights) },
		"the server gives only steps": func(from int) int { return from + step },
	} {
		t.Run(name, func(t *testing.T) {
			m := newMirror(t, func(w http.ResponseWriter, r *http.Request, _ int64) {
				var from int
				_, _ = fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-", &from)
				w.Header().Set("Content-Range", fmt.Sprintf("bytes %d-%d/%d", from, promised(from)-1, len(weights)))
				w.Header().Set("Content-Length", fmt.Sprint(promised(from)-from))
				w.WriteHeader(http.StatusPartialContent)
				_, _ = w.Write(weights[from : from+step])
			})
			mustResolve(t, Options{})
			m.wantRequests(t, int64(len(weights)/step))
			wantCached(t, configFile, weightsFile)
		})
	}
}

func TestWhateverWasLeftTheFileComesRight(t *testing.T) {
	weights := toyFiles[weightsFile]
	refuseRanges := func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Range") != "" {
			w.WriteHeader(http.StatusRequestedRangeNotSatisfiable)
			return
		}
		sendRange(w, r)
	}
	for _, c := range []struct {
		name   string
		left   []byte
		server http.HandlerFunc
		asked  []string
	}{
		{"nothing", nil, sendRange, []string{""}},
		{"all of it", weights, sendRange, nil},
		{"a damaged start", make([]byte, 100), sendRange, []string{"bytes=100-", ""}},
		{"all of it damaged", make([]byte, len(weights)), sendRange, []string{""}},
		{"too much", bytes.Repeat(weights, 2), sendRange, []string{""}},
		{"ranges are ignored", weights[:100], func(w http.ResponseWriter, r *http.Request) { sendWhole(w, r, 0) }, []string{"bytes=100-"}},
		{"ranges are refused", weights[:100], refuseRanges, []string{"bytes=100-", ""}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var asked []string
			m := newMirror(t, func(w http.ResponseWriter, r *http.Request, _ int64) {
				asked = append(asked, r.Header.Get("Range"))
				c.server(w, r)
			})
			leavePart(t, c.left)
			mustResolve(t, Options{})
			wantCached(t, configFile, weightsFile)
			if m.Close(); !slices.Equal(asked, c.asked) {
				t.Errorf("asked for %q, want %q", asked, c.asked)
			}
		})
	}
}

func TestASignInPageDoesNotCostWhatHasCome(t *testing.T) {
	newMirror(t, func(w http.ResponseWriter, _ *http.Request, _ int64) { fmt.Fprint(w, "<h1>Sign in</h1>") })
	leavePart(t, toyFiles[weightsFile][:100])
	_, err := Resolve(t.Context(), toy, Options{})
	wantError(t, err, errWrongFile.Error())
	wantCached(t, configFile, weightsPart)
}
