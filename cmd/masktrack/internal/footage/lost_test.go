package footage

import (
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"masktrack/internal/cliptest"
)

// expectEnd reads a video, whose end must match a pattern.
func expectEnd(t *testing.T, path, pattern string) {
	t.Helper()
	if err := readAll(t, path); !errors.Is(err, io.EOF) || !regexp.MustCompile(pattern).MatchString(err.Error()) {
		t.Errorf("%s ends with %v, want %s", filepath.Base(path), err, pattern)
	}
}

const (
	plainEnd = `^EOF$`
	gapNote  = `^frames are missing for [01]\.\d s (from|in \d places, the first at) [12]\.\d s: the file is damaged`
)

func TestDamageInTheMiddleIsNoted(t *testing.T) {
	for name, encode := range map[string]string{
		"a.mp4": cliptest.H264 + " ! mp4mux",
		"a.ts":  cliptest.H264 + " ! mpegtsmux",
		"a.mkv": "jpegenc ! matroskamux",
		"a.avi": "jpegenc ! avimux",
	} {
		path := cliptest.Video(t, filepath.Join(t.TempDir(), name), 100, encode)
		expectEnd(t, path, plainEnd)
		data, err := os.ReadFile(path)
		must(t, err)
		clear(data[len(data)*4/10 : len(data)*11/20])
		expectEnd(t, cliptest.Write(t, path, data), gapNote)
	}
}

func TestAnEarlyEndIsNoted(t *testing.T) {
	path := cliptest.Video(t, filepath.Join(t.TempDir(), "cut.flv"), 100, cliptest.H264+" ! flvmux")
	info, err := os.Stat(path)
	must(t, err)
	must(t, os.Truncate(path, info.Size()/3))
	expectEnd(t, path, `of a stated .* s: the file is damaged or cut short$`)

	// The demuxer takes these bytes for the start of something longer than the file, and stops.
	path = cliptest.Video(t, filepath.Join(t.TempDir(), "a.mkv"), 100, "jpegenc ! matroskamux")
	data, err := os.ReadFile(path)
	must(t, err)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data[len(data)/4 : len(data)/3])
	expectEnd(t, cliptest.Write(t, path, data), `^the last frame is at [01]\.\d s of a stated 4.0 s: the file is damaged or cut short$`)
}

func TestWholeVideosGetNoNote(t *testing.T) {
	dir := t.TempDir()
	for name, mux := range map[string]string{"a.mkv": "matroskamux", "live.mkv": "matroskamux streamable=true", "a.mov": "qtmux", "a.avi": "avimux"} {
		longerSound := "jpegenc ! queue ! mux. audiotestsrc num-buffers=200 ! " + mux + " name=mux"
		expectEnd(t, cliptest.Video(t, filepath.Join(dir, name), 30, longerSound), plainEnd)
	}
	path := filepath.Join(dir, "screen.mp4")
	cliptest.VariableRate(t, path)
	expectEnd(t, path, plainEnd)
}
