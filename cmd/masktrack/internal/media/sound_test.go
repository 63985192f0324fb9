package media_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"masktrack/cmd/masktrack/internal/media"
	"masktrack/internal/cliptest"
)

// GStreamer 1.22 loses this track in some runs.
func TestSoundIsWholeOrAnError(t *testing.T) {
	dir := t.TempDir()
	source := cliptest.FFmpeg(t, filepath.Join(dir, "studio.mov"), "PATTERN=s=160x96:r=10:d=2 -f lavfi -i sine=d=2:r=48000 -c:a pcm_s24le -ar 96000"+
		" -af pan=4c|c0=c0|c1=c0|c2=c0|c3=c0 -pix_fmt yuv420p")
	silent := cliptest.FFmpeg(t, filepath.Join(dir, "silent.mp4"), "-i INPUT -an -c:v libx264 -bf 0", source)
	if err := media.Initialize(); err != nil {
		t.Fatal(err)
	}
	var whole int64 // the size of the last that was measured
	for range 30 {
		dubbed := filepath.Join(dir, "dubbed.mp4")
		if err := media.Dub(t.Context(), dubbed, silent, 0, source); err != nil {
			if t.Log(err); !strings.Contains(err.Error(), "less than half of a track") {
				t.Fail()
			}
			continue
		}
		if info, err := os.Stat(dubbed); err == nil && info.Size() == whole {
			continue
		} else if err == nil {
			whole = info.Size()
		}
		length, err := exec.Command("ffprobe", "-v", "error", "-select_streams", "a", "-show_entries", "stream=duration", "-of", "csv=p=0", dubbed).Output()
		if err != nil || !bytes.HasPrefix(length, []byte("2.0")) {
			t.Errorf("the sound lasts %s s: %v", length, err)
		}
	}
}
