package packaging_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"masktrack/engine/enginetest"
)

func TestTheScriptsDownloads(t *testing.T) {
	published := strings.Repeat("0123456789", 100)
	ranges := func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(published))
	}
	send := func(text string, promised int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", fmt.Sprint(promised))
			fmt.Fprint(w, text)
		}
	}
	whole, half := send(published, 1000), send(published[:500], 1000)
	busy := func(seconds string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", seconds)
			w.WriteHeader(http.StatusTooManyRequests)
		}
	}
	type answers = []http.HandlerFunc // the last is repeated
	for _, c := range []struct {
		name, left string
		answers    answers
		asked      []string
		kept       map[string]string
	}{
		{"a broken connection", "", answers{half, ranges}, []string{"", "bytes=500-"}, map[string]string{"f": published}},
		{"an earlier run's part", published[:7], answers{ranges}, []string{"bytes=7-"}, map[string]string{"f": published}},
		{"a damaged part", "damaged", answers{ranges}, []string{"bytes=7-", ""}, map[string]string{"f": published}},
		{"no ranges", published[:7], answers{whole}, []string{"bytes=7-", ""}, map[string]string{"f": published}},
		{"a busy server", published[:7], answers{busy("1"), ranges}, []string{"bytes=7-", "bytes=7-"}, map[string]string{"f": published}},
		{"busy for a day", published[:7], answers{busy("86400")}, []string{"bytes=7-"}, map[string]string{"f.part": published[:7]}},
		{"gone halfway", "", answers{half, http.NotFound}, []string{"", "bytes=500-"}, map[string]string{"f.part": published[:500]}},
		{"another file", "", answers{send("other", 5)}, []string{""}, nil},
		{"never more than half", "", answers{half}, slices.Repeat([]string{"", "bytes=500-"}, 3), nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			var asked []string
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				asked = append(asked, r.Header.Get("Range"))
				c.answers[min(len(asked), len(c.answers))-1](w, r)
			}))
			dir := t.TempDir()
			if err := os.WriteFile(filepath.Join(dir, "f.part"), []byte(c.left), 0o644); err != nil {
				t.Fatal(err)
			}
			_, said, err := inScript(t, enginetest.Root(t), "download.sh", `download "$@"`,
				server.URL, fmt.Sprintf("%x", sha256.Sum256([]byte(published))), filepath.Join(dir, "f"))
			if server.Close(); !slices.Equal(asked, c.asked) || (err == nil) != (c.kept["f"] != "") {
				t.Errorf("asked for %q, want %q: %v: %s", asked, c.asked, err, said)
			}
			for _, name := range []string{"f", "f.part"} {
				if got, _ := os.ReadFile(filepath.Join(dir, name)); string(got) != c.kept[name] {
					t.Errorf("%s holds %q, want %q", name, got, c.kept[name])
				}
			}
		})
	}
}

// toolchainZip is a module of the given path whose go prints a word, its GOROOT and its first argument.
func toolchainZip(module, word string) []byte {
	var zipped bytes.Buffer
	w := zip.NewWriter(&zipped)
	header := &zip.FileHeader{Name: module + "/bin/go"}
	header.SetMode(0o755)
	file, _ := w.CreateHeader(header) // memory takes any write
	fmt.Fprintf(file, "#!/bin/sh\necho %s $GOROOT $1\n", word)
	_ = w.Close()
	return zipped.Bytes()
}

func TestThePinnedGoIsFetchedOnlyForAnOldOne(t *testing.T) {
	root := enginetest.Root(t)
	pins, _, _ := inScript(t, root, "go.sh", `echo $oldest_go $pinned_go ${pinned_go_sha256[arm64]}`)
	var oldest, pinned, hash string
	if _, err := fmt.Sscan(pins, &oldest, &pinned, &hash); err != nil {
		t.Fatal(err)
	}
	wantText(t, "go.mod", read(t, root, "go.mod"), "\ngo "+oldest+".0\n")

	version := "v0.0.1-go" + pinned + ".linux-arm64"
	published := toolchainZip("golang.org/toolchain@"+version, "pinned")
	mux := http.NewServeMux()
	for proxy, zipped := range map[string][]byte{"/good": published, "/bad": toolchainZip("golang.org/toolchain@"+version, "other")} {
		mux.HandleFunc(proxy+"/golang.org/toolchain/@v/"+version+".zip", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(zipped) })
	}
	server := httptest.NewServer(mux)
	defer server.Close()
	standIn(t, "uname", "echo aarch64")
	standIn(t, "dpkg-query", "echo ii")
	standIn(t, "go", `case $2 in GOVERSION) echo "$VERSION" ;; GOPROXY) echo "$STORED_PROXY" ;; GOFLAGS) ;; *) echo system $GOROOT $1 ;; esac`)
	t.Setenv("GOROOT", "/old")

	for _, c := range []struct{ version, proxy, stored, prints, says string }{
		{"go" + oldest + ".0", "off", "", "system /old build", ""},
		{"go1.19.8", "URL/empty,URL/good/", "off", "pinned build", "Downloading Go"},
		{"go1.9", "", "URL/bad|URL/good", "pinned build", "Downloading Go"},
		{"go1.22.2", "URL/bad", "", "", "not the published"},
		{"go1.22.2", "off,URL/good", "", "", "GOPROXY"},
	} {
		checkout := t.TempDir()
		run(t, root, "cp", "--recursive", "scripts", checkout)
		run(t, checkout, "sed", "--in-place", fmt.Sprintf("s/%s/%x/", hash, sha256.Sum256(published)), "scripts/lib/go.sh")
		address := strings.Replace(server.URL, "//", "//user:secret@", 1)
		t.Setenv("VERSION", c.version)
		t.Setenv("GOPROXY", strings.ReplaceAll(c.proxy, "URL", address))
		t.Setenv("STORED_PROXY", strings.ReplaceAll(c.stored, "URL", address))
		printed, said, err := inScript(t, checkout, "apt.sh", "scripts/go version >/dev/null; GOPROXY=off scripts/go build")
		if printed != c.prints || (err == nil) != (c.prints != "") || !strings.Contains(said, c.says) || strings.Contains(said, "secret") {
			t.Errorf("%q: printed %q (%v), and said %q", c, printed, err, said)
		}
	}
}
