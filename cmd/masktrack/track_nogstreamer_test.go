//go:build nogstreamer

package main

import (
	"strings"
	"testing"
)

func TestTrackSaysThatItNeedsGStreamer(t *testing.T) {
	for _, verb := range []string{"track", "export", "redact"} {
		var out strings.Builder
		if status := run(t.Context(), []string{verb, "clip.mp4"}, console{&out, &out}); status != 1 || !strings.Contains(out.String(), "needs GStreamer") {
			t.Errorf("status %d, and:\n%s", status, &out)
		}
	}
}
