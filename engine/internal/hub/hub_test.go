package hub

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// toy is a small published model that exists only in these tests.
const toy = "toy"

const weightsPart = weightsFile + ".part"

var toyFiles = map[string][]byte{
	configFile:  []byte(`{"model_type":"toy"}`),
	weightsFile: bytes.Repeat([]byte("weights "), 20_000),
}

func TestMain(m *testing.M) {
	r := release{repository: "acme/toy", revision: "0123abcd"}
	for _, name := range []string{configFile, weightsFile} {
		r.files = append(r.files, file{name, int64(len(toyFiles[name])), fmt.Sprintf("%x", sha256.Sum256(toyFiles[name]))})
	}
	catalog[toy] = r
	retryDelays = []time.Duration{0, 0}
	if os.Getenv(childVariable) != "" {
		os.Exit(child())
	}
	os.Exit(m.Run())
}

// A mirror is a hub on loopback that holds the toy model.
type mirror struct {
	*httptest.Server
	// requests counts the requests for the weights.
	requests atomic.Int64
}

// newMirror points the package at an empty cache and a new mirror, where weights answers the nth request for the weights.
func newMirror(t *testing.T, weights func(w http.ResponseWriter, r *http.Request, n int64)) *mirror {
	t.Helper()
	m := new(mirror)
	mux := http.NewServeMux()
	mux.HandleFunc("/acme/toy/resolve/0123abcd/"+configFile, func(w http.ResponseWriter, r *http.Request) { sendWhole(w, r, 0) })
	mux.HandleFunc("/acme/toy/resolve/0123abcd/"+weightsFile, func(w http.ResponseWriter, r *http.Request) {
		weights(w, r, m.requests.Add(1))
	})
	m.Server = httptest.NewServer(mux)
	t.Cleanup(m.Close)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HF_ENDPOINT", m.URL)
	t.Setenv("HF_TOKEN", "")
	t.Setenv("HF_HUB_OFFLINE", "")
	t.Setenv("TRANSFORMERS_OFFLINE", "")
	return m
}

// sendWhole is a server that knows nothing of ranges.
func sendWhole(w http.ResponseWriter, r *http.Request, _ int64) {
	_, _ = w.Write(toyFiles[path.Base(r.URL.Path)])
}

func sendRange(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(toyFiles[weightsFile]))
}

// sendHalf promises all the weights, sends half of them, and returns the rest.
func sendHalf(w http.ResponseWriter) []byte {
	weights := toyFiles[weightsFile]
	w.Header().Set("Content-Length", fmt.Sprint(len(weights)))
	_, _ = w.Write(weights[:len(weights)/2])
	_ = http.NewResponseController(w).Flush()
	return weights[len(weights)/2:]
}

func toyDir() string {
	return filepath.Join(os.Getenv("XDG_CACHE_HOME"), "masktrack", "models", toy, "0123abcd")
}

func mustResolve(t *testing.T, o Options) Model {
	t.Helper()
	model, err := Resolve(t.Context(), toy, o)
	must(t, err)
	return model
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantCached checks that the cache holds the named files, intact as far as they have come, and nothing else but the lock.
func wantCached(t *testing.T, names ...string) {
	t.Helper()
	entries, err := os.ReadDir(toyDir())
	must(t, err)
	var found []string
	for _, entry := range entries {
		if entry.Name() == lockFile {
			continue
		}
		found = append(found, entry.Name())
		data, err := os.ReadFile(filepath.Join(toyDir(), entry.Name()))
		must(t, err)
		name, isPart := strings.CutSuffix(entry.Name(), ".part")
		if want := toyFiles[name]; len(data) == 0 || !bytes.HasPrefix(want, data) || !isPart && len(data) < len(want) {
			t.Errorf("%s is not what was published", entry.Name())
		}
	}
	if !slices.Equal(found, names) {
		t.Errorf("the cache holds %q, want %q", found, names)
	}
}

func wantError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", phrases)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("error %q does not say %q", err, phrase)
		}
	}
}

func (m *mirror) wantRequests(t *testing.T, want int64) {
	t.Helper()
	if got := m.requests.Load(); got != want {
		t.Errorf("the weights were asked for %d times, want %d", got, want)
	}
}

func TestResolveDownloadsOnce(t *testing.T) {
	m := newMirror(t, sendWhole)
	reached := map[string]int64{}
	model := mustResolve(t, Options{Progress: func(file string, done, total int64) {
		if done < reached[file] || total != int64(len(toyFiles[file])) {
			t.Errorf("%s: progress %d of %d after %d", file, done, total, reached[file])
		}
		reached[file] = done
	}})
	if want := (Model{Name: toy, Dir: toyDir(), Published: true}); model != want {
		t.Errorf("got %+v, want %+v", model, want)
	}
	for name, data := range toyFiles {
		if reached[name] != int64(len(data)) {
			t.Errorf("%s: progress ended at %d of %d", name, reached[name], len(data))
		}
	}
	mustResolve(t, Options{})
	m.wantRequests(t, 1)
	wantCached(t, configFile, weightsFile)
}

func TestCompleteCacheNeedsNoNetworkAndIsNotWrittenTo(t *testing.T) {
	m := newMirror(t, sendWhole)
	lock := filepath.Join(mustResolve(t, Options{}).Dir, lockFile)
	m.Close()
	must(t, os.Remove(lock))
	must(t, os.Chmod(toyDir(), 0o555))
	t.Cleanup(func() { must(t, os.Chmod(toyDir(), 0o755)) })
	t.Setenv("HF_HUB_OFFLINE", "1")

	mustResolve(t, Options{NoDownload: true})
	_, err := Pull(t.Context(), toy, Options{})
	must(t, err)
	// Root can write whatever the mode, so look for the trace of a write too.
	if _, err := os.Stat(lock); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the lock was made again: %v", err)
	}
}

func TestDamageIsReportedAndPullMendsIt(t *testing.T) {
	for name, data := range toyFiles {
		t.Run(name, func(t *testing.T) {
			newMirror(t, sendWhole)
			damaged := filepath.Join(mustResolve(t, Options{}).Dir, name)
			must(t, os.WriteFile(damaged, bytes.ToUpper(data), 0o644))

			_, err := Resolve(t.Context(), toy, Options{})
			wantError(t, err, damaged+" is damaged", "masktrack pull toy")
			_, err = Pull(t.Context(), toy, Options{})
			must(t, err)
			wantCached(t, configFile, weightsFile)
		})
	}
}

func TestNoDownload(t *testing.T) {
	m := newMirror(t, sendWhole)
	_, err := Resolve(t.Context(), toy, Options{NoDownload: true})
	wantError(t, err, "downloads are turned off", "masktrack pull toy")
	m.wantRequests(t, 0)
}

func TestUnusableCache(t *testing.T) {
	newMirror(t, sendWhole)
	root := filepath.Join(t.TempDir(), "unmounted")
	must(t, os.Symlink("nowhere", root))
	t.Setenv("XDG_CACHE_HOME", root)
	_, err := Resolve(t.Context(), toy, Options{})
	wantError(t, err, "cannot write to the cache", "XDG_CACHE_HOME")

	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("HOME", "")
	_, err = Resolve(t.Context(), toy, Options{})
	wantError(t, err, "no cache folder", "XDG_CACHE_HOME")
}

func TestCancelKeepsWhatHasCome(t *testing.T) {
	m := newMirror(t, func(w http.ResponseWriter, r *http.Request, _ int64) {
		sendHalf(w)
		<-r.Context().Done()
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Pull(ctx, toy, Options{Progress: func(file string, _, _ int64) {
		if file == weightsFile {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want %v", err, context.Canceled)
	}
	m.wantRequests(t, 1)
	wantCached(t, configFile, weightsPart)
}

func TestUnknownName(t *testing.T) {
	_, err := Resolve(t.Context(), "sam2.1-huge", Options{})
	wantError(t, err, `"sam2.1-huge"`, "sam2.1-tiny", "folder")
	_, err = Pull(t.Context(), "sam2.1-huge", Options{})
	wantError(t, err, `"sam2.1-huge"`, "sam2.1-tiny")
}

func TestFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("my model", 0o755))
	for _, name := range []string{configFile, weightsFile} {
		_, err := Resolve(t.Context(), "my model", Options{})
		wantError(t, err, "my model has no file "+name)
		must(t, os.WriteFile(filepath.Join("my model", name), toyFiles[name], 0o644))
	}

	model, err := Resolve(t.Context(), "my model/", Options{})
	must(t, err)
	dir, err := filepath.Abs("my model")
	must(t, err)
	if want := (Model{Name: "my model", Dir: dir}); model != want {
		t.Errorf("got %+v, want %+v", model, want)
	}

	_, err = Resolve(t.Context(), filepath.Join(dir, weightsFile), Options{})
	wantError(t, err, "is a file", "name the folder")
}
