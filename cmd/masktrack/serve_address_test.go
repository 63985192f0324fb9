//go:build !nogstreamer

package main

import (
	"testing"

	"masktrack/cmd/masktrack/internal/web"
)

func TestServeNamesAnAddressThatAContainersHostCanOpen(t *testing.T) {
	const own = "http://3f2a9c:8080"
	for _, c := range []struct {
		options web.Options
		want    string
	}{
		{web.Options{Address: "0.0.0.0:8080"}, "http://127.0.0.1:8080"},
		{web.Options{Address: "[::]:0"}, "http://127.0.0.1:8080"},
		{web.Options{Address: ":8080"}, "http://127.0.0.1:8080"},
		{web.Options{}, own},
		{web.Options{Address: "3f2a9c:8080"}, own},
		{web.Options{Address: ":8080", Advertise: own}, own},
		{web.Options{Address: ":8080", CertFile: "cert.pem"}, own},
	} {
		text := string(layOut("%s", whereToOpen(c.options, own))) // as the console prints it
		if got := servedAt.FindStringSubmatch(text); got == nil || got[1] != c.want {
			t.Errorf("with %+v it says %q, want %s", c.options, text, c.want)
		}
	}
}
