package footage

import (
	"path/filepath"
	"strings"
	"testing"
)

func FuzzCameraAddress(f *testing.F) {
	f.Add("admin:p@ss@[::1]:554/a/b?c=d")
	f.Add("cam/../..")
	f.Fuzz(func(t *testing.T, rest string) {
		in, err := Find("rtsp://" + rest)
		if name := in.Stem + ".jsonl"; err == nil && (filepath.Base(name) != name || strings.ContainsAny(in.Label, "@=\n")) {
			t.Fatalf("it is shown as %q, and names the file %q", in.Label, name)
		}
	})
}
