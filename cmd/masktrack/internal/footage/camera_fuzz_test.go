package footage

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
)

func TestNoPasswordIsEverShown(t *testing.T) {
	random := rand.New(rand.NewPCG(12, 1))
	for range 2000 {
		password := "SECRET"
		for range random.IntN(5) {
			password += []string{"@", ":", "/", "?", "#", "=", " ", "%", "犬", "SECRET"}[random.IntN(10)]
		}
		in, err := findCamera("rtsp://admin:" + strings.ReplaceAll(url.QueryEscape(password), "+", "%20") + "@cam:554/live")
		if err != nil || in.address != (address{"rtsp://cam:554/live", "admin", password}) {
			t.Fatalf("with %q escaped, got %+v, %v", password, in, err)
		}
		for _, form := range []string{"rtsp://admin:%s@cam/live", "rtsp://cam/live?password=%s", "rtsp://cam/user=admin&password=%s/live"} {
			text := fmt.Sprintf(form, password)
			if in, err := findCamera(text); strings.Contains(fmt.Sprint(in.Label, in.Stem, err), "SECRET") {
				t.Fatalf("%s is shown as %q, %q, %v", text, in.Label, in.Stem, err)
			}
		}
	}
}

func FuzzCameraAddress(f *testing.F) {
	f.Add("admin:p@ss@[::1]:554/a/b?c=d")
	f.Add("cam/../..")
	f.Fuzz(func(t *testing.T, rest string) {
		in, err := findCamera("rtsp://" + rest)
		if name := in.Stem + ".jsonl"; err == nil && (filepath.Base(name) != name || strings.ContainsAny(in.Label, "@=\n")) {
			t.Fatalf("it is shown as %q, and names the file %q", in.Label, name)
		}
	})
}
