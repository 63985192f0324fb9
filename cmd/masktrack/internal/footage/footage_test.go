package footage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color/palette"
	"image/gif"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"masktrack/internal/cliptest"
	"masktrack/internal/rtsptest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, path string, memory int) Reel {
	t.Helper()
	in, err := Find(path)
	must(t, err)
	reel, err := in.Open(memory)
	must(t, err)
	t.Cleanup(reel.Close)
	return reel
}

func look(t *testing.T, reel Reel, n int) *image.RGBA {
	t.Helper()
	f, err := reel.Frame(t.Context(), int64(n))
	must(t, err)
	img, err := f.Image(f.Size())
	must(t, err)
	return img
}

// expectFrame tells frames apart by the square's left edge.
func expectFrame(t *testing.T, reel Reel, n int) {
	t.Helper()
	img, x := look(t, reel, n), 0
	for x < cliptest.Width && img.RGBAAt(x, 60).R > 80 {
		x++
	}
	if want := cliptest.Square(n).Min.X; x != want {
		t.Fatalf("on frame %d the square is at %d, not %d", n, x, want)
	}
}

func TestVideosGoBackFrameByFrameInBoundedMemory(t *testing.T) {
	const frames, mostHeld = 45, 7
	for name, c := range map[string]struct {
		encode string
		seeks  bool
	}{
		"a.mp4":      {cliptest.H264 + " ! mp4mux", true},
		"open.mp4":   {cliptest.H264 + " option-string=open-gop=1 ! mp4mux", true},
		"a.mkv":      {cliptest.H264 + " ! matroskamux", true},
		"a.webm":     {"vp8enc deadline=1 keyframe-max-dist=10 target-bitrate=2000000 ! webmmux", true},
		"a.avi":      {"jpegenc ! avimux", true},
		"h264.avi":   {cliptest.H264 + " ! avimux", false},
		"a.ts":       {cliptest.H264 + " ! mpegtsmux", false},
		"plain.h264": {cliptest.H264 + " ! video/x-h264,stream-format=byte-stream", false},
	} {
		t.Run(name, func(t *testing.T) {
			path := cliptest.Video(t, filepath.Join(t.TempDir(), name), frames, c.encode)
			v := open(t, path, mostHeld*cliptest.Width*cliptest.Height*3/2).(*video)
			for n := range frames {
				expectFrame(t, v, n)
			}
			if _, err := v.Frame(t.Context(), frames); !errors.Is(err, io.EOF) || v.Len() != frames {
				t.Fatalf("after %d frames came %v", v.Len(), err)
			}
			decoder := v.decoder
			for n := frames - 1; n >= 0; n-- {
				expectFrame(t, v, n)
				if len(v.held) > mostHeld || c.seeks && n > mostHeld && v.decoder != decoder {
					t.Fatalf("on frame %d it holds %d, or has started again", n, len(v.held))
				}
			}
			for _, n := range []int{1, 30, 31, 12, 13, 44} {
				expectFrame(t, v, n)
			}
		})
	}
}

// expectCorners checks a picture's size, and in which corner the red one is: 0 and 1 are at the top, from the left. The
// square lies along one side from it, which tells a turn from a mirror image.
func expectCorners(t *testing.T, img *image.RGBA, sideways bool, corner int) {
	t.Helper()
	size, red, blue := image.Pt(cliptest.Width, cliptest.Height), image.Pt(10, 10), image.Pt(26, 60)
	if sideways {
		size, blue = image.Pt(size.Y, size.X), image.Pt(blue.Y, blue.X)
	}
	for _, p := range []*image.Point{&red, &blue} {
		if corner%2 == 1 {
			p.X = size.X - p.X
		}
		if corner >= 2 {
			p.Y = size.Y - p.Y
		}
	}
	if img.Rect.Size() != size || !cliptest.Near(img.At(red.X, red.Y), cliptest.Corner) || !cliptest.Near(img.At(blue.X, blue.Y), cliptest.Blue) {
		t.Errorf("the picture is %v, with %v at %v and %v at %v", img.Rect.Size(), img.At(red.X, red.Y), red, img.At(blue.X, blue.Y), blue)
	}
}

func TestPhotosAreUpright(t *testing.T) {
	for orientation, corner := range []int{0, 0, 1, 3, 2, 0, 1, 3, 2, 0} { // 0 and 9 mean nothing
		t.Run(fmt.Sprint(orientation), func(t *testing.T) {
			path := cliptest.Photo(t, filepath.Join(t.TempDir(), "IMG.JPG"), byte(orientation))
			expectCorners(t, look(t, open(t, path, 0), 0), orientation >= 5 && orientation <= 8, corner)
		})
	}
}

func TestTurnedVideosAreUprightAlsoAfterASeek(t *testing.T) {
	path := cliptest.Video(t, filepath.Join(t.TempDir(), "phone.mp4"), 25, cliptest.H264+" ! mp4mux")
	for quarters, corner := range []int{0, 1, 3, 2} {
		reel := open(t, cliptest.Turn(t, path, quarters), 1)
		expectCorners(t, look(t, reel, 0), quarters%2 == 1, corner)
		before := look(t, reel, 15)
		look(t, reel, 24)
		if after := look(t, reel, 15); string(after.Pix) != string(before.Pix) {
			t.Errorf("turned %d times, frame 15 is not what it was", quarters)
		}
	}
}

func TestAFolderIsInNaturalOrder(t *testing.T) {
	folder := cliptest.Folder(t, t.TempDir(), 12)
	for _, stray := range []string{"._1.png", "Thumbs.db", "sub.png/1.png"} {
		cliptest.Write(t, filepath.Join(folder, stray), []byte("x"))
	}
	reel := open(t, folder, 0)
	for n := range 12 {
		expectFrame(t, reel, n)
	}
	if reel.Len() != 12 {
		t.Errorf("it has %d frames", reel.Len())
	}
	cliptest.PNG(t, filepath.Join(folder, "3.png"), image.NewGray(image.Rect(0, 0, 5, 4)))
	if _, err := reel.Frame(t.Context(), 3); err == nil || !strings.Contains(err.Error(), "3.png is 5x4") {
		t.Errorf("a frame of another size gave %v", err)
	}
	cliptest.Photo(t, filepath.Join(folder, "3.jpg"), 1)
	if _, err := Find(folder); err == nil || !strings.Contains(err.Error(), "3.jpg and 3.png") {
		t.Errorf("two pictures for a frame gave %v", err)
	}
}

// readAll returns the error that ends a video.
func readAll(t *testing.T, path string) (err error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	reel := open(t, path, 0)
	for n := int64(0); err == nil; n++ {
		_, err = reel.Frame(ctx, n)
	}
	return err
}

func TestAVideoThatIsCutShortIsToldFromAWholeOne(t *testing.T) {
	for name, c := range map[string]struct {
		encode string
		sized  bool
	}{
		"index-last.mp4":  {"jpegenc ! qtmux", true},
		"index-first.mp4": {cliptest.H264 + " ! mp4mux faststart=true", true},
		"fragments.mp4":   {cliptest.H264 + " ! mp4mux fragment-duration=100 streamable=true", true},
		"a.mkv":           {"jpegenc ! matroskamux", true},
		"a.avi":           {"jpegenc ! avimux", true},
		"live.mkv":        {"jpegenc ! matroskamux streamable=true", false},
		"a.ts":            {cliptest.H264 + " ! mpegtsmux", true},
		"a.m2ts":          {cliptest.H264 + " ! mpegtsmux m2ts-mode=true", true},
	} {
		path := cliptest.Video(t, filepath.Join(t.TempDir(), name), 5, c.encode)
		whole, err := os.ReadFile(path)
		must(t, err)
		missing := func(data []byte) int64 {
			in, err := Find(cliptest.Write(t, path, data))
			must(t, err)
			return in.Missing
		}
		if missing(whole) != 0 || missing(append(whole, "a camera's own trailer"...)) != 0 {
			t.Errorf("%s is whole, but is taken to be cut", name)
		}
		if got := missing(whole[:len(whole)-9]); c.sized && got != 9 || !c.sized && got != 0 {
			t.Errorf("%s lacks 9 bytes, and is said to lack %d", name, got)
		}
	}
}

// So short a sound sometimes ends before anything has objected to it.
func TestAFileWithOnlySoundIsAlwaysRefusedAtOnce(t *testing.T) {
	path := cliptest.Video(t, filepath.Join(t.TempDir(), "a.wav"), 1, "fakesink audiotestsrc num-buffers=2 ! wavenc")
	for range 60 {
		reel, err := openVideo(Input{Path: path}, 0)
		if err == nil {
			_, err = reel.Frame(t.Context(), 0)
			reel.Close()
		}
		if err == nil || !strings.Contains(err.Error(), "no video stream") {
			t.Fatal(err)
		}
	}
}

// GStreamer 1.22 never ends a GIF. One that does, or cannot read it, passes too.
func TestAFileThatItsDecoderNeverEndsIsGivenUp(t *testing.T) {
	defer func(usual time.Duration) { filePatience = usual }(filePatience)
	filePatience = 500 * time.Millisecond
	var data bytes.Buffer
	frame := image.NewPaletted(image.Rect(0, 0, 64, 64), palette.Plan9)
	must(t, gif.EncodeAll(&data, &gif.GIF{Image: []*image.Paletted{frame, frame, frame}, Delay: []int{4, 4, 4}}))
	err := readAll(t, cliptest.Write(t, filepath.Join(t.TempDir(), "a.gif"), data.Bytes()))
	if t.Log(err); errors.Is(err, context.DeadlineExceeded) {
		t.Error("it was never given up")
	}
}

// A reader that was given each frame in turn would never see a gap. How soon one comes depends on the machine.
func TestACameraGivesASlowReaderItsNewestFrame(t *testing.T) {
	reel := open(t, rtsptest.Start(t, rtsptest.Options{Rate: 10}).URL(rtsptest.H264), 0)
	var times []time.Duration
	for n := range 60 {
		f, err := reel.Frame(t.Context(), int64(n))
		must(t, err)
		if times = append(times, f.PTS); n > 0 && times[n]-times[n-1] >= 500*time.Millisecond {
			return
		}
		time.Sleep(time.Second)
	}
	t.Errorf("a second apart, the reader got the frames at %v", times)
}

func TestAddressesKeepTheirSecrets(t *testing.T) {
	for _, c := range []struct{ text, label, stem, password string }{
		{"rtsp://door.test/live/1", "rtsp://door.test/live/1", "door.test-live-1", ""},
		{"RTSP://admin:secret@door.test:554/", "rtsp://door.test:554", "door.test-554", "secret"},
		{"rtsp://admin:secret%40%2F@[::1]:554/a", "rtsp://[::1]:554/a", "1-554-a", "secret@/"},
		{"rtsps://admin:se@cret/#1%@door.test/a", "rtsps://door.test/a", "door.test-a", "se@cret/#1%"},
		{"rtsp://door.test/a?user=admin&password=secret", "rtsp://door.test/a", "door.test-a", ""},
		{"rtsp://door.test/user=admin_password=secret_channel=1.sdp", "rtsp://door.test", "door.test", ""},
		{"rtsp://door.test/a?password=se@cret", "rtsp://door.test/a", "door.test-a", ""},
		{"rtsp://door.test:554/a?password=se@cret", "", "", ""},
		{"rtsp://admin:secret", "", "", ""},
		{"http://admin:secret@door.test/a", "http://door.test/a", "door.test-a", "secret"},
		{"ftp://admin:secret@door.test/a", "", "", ""},
		{"/dev/video99", "/dev/video99", "dev-video99", ""},
	} {
		in, err := Find(c.text)
		if shown := fmt.Sprint(in.Label, in.Stem, err); strings.Contains(shown, "cret") || (err != nil) != (c.label == "") {
			t.Errorf("%s gave %s", c.text, shown)
		}
		if err == nil && (in.Label != c.label || in.Stem != c.stem || in.address.Logins()[0].Password != c.password) {
			t.Errorf("%s gave %+v", c.text, in)
		}
	}
}
