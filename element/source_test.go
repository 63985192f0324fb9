package element

import (
	"bytes"
	"fmt"
	"image/jpeg"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"masktrack/element/internal/gsttest"
	"masktrack/internal/cliptest"
	"masktrack/internal/rtsptest"
)

// watchSource plays a masksrc, and records its frames' times.
func watchSource(t *testing.T, location, properties string) (*gsttest.Pipeline, *tape[time.Duration]) {
	t.Helper()
	p := launch(t, "masksrc name=source %s ! fakesink name=out", properties)
	p.Element("source").Set("location", location)
	times := record(p.Element("out").Pad("sink"), func(b gsttest.Buffer) time.Duration { return b.Times()[0] })
	p.Start(gsttest.Playing)
	return p, times
}

func TestSourceSeeksInAFileAndRunsAgain(t *testing.T) {
	path := cliptest.Video(t, filepath.Join(t.TempDir(), "a clip.mp4"), 25, cliptest.H264+" ! mp4mux")
	p, times := watchSource(t, "file://"+strings.ReplaceAll(path, " ", "%20"), "")
	p.Finish()
	p.Forget()
	p.Seek(600 * time.Millisecond)
	p.Finish()
	if all := times.all(); len(all) != 25+10 || all[25] != all[15] {
		t.Errorf("the frames are at %v", all)
	}
	p.SetState(gsttest.Ready)
	p.Forget()
	if p.Run(); times.len() != 25+10+25 {
		t.Errorf("after a second run there are %d frames", times.len())
	}
}

func TestSourceTakesCamerasAsTheyAre(t *testing.T) {
	const password = "%41^ b"
	server := rtsptest.Start(t, rtsptest.Options{User: "admin", Password: password})
	for _, codec := range []rtsptest.Codec{rtsptest.Touchy, rtsptest.UDP} {
		_, place, _ := strings.Cut(server.URL(codec), "@")
		p, times := watchSource(t, "rtsp://admin:"+password+"@"+place, "")
		p.Await(string(codec), func() bool { return times.len() >= 3 })
		if shown := p.Element("source").Get("location") + warnings(p); strings.Contains(shown, "^") || !strings.Contains(shown, place) {
			t.Errorf("the location shows as %s", shown)
		}
		if codec == rtsptest.Touchy && warnings(p) != "" {
			t.Errorf("it was not connected at once: %s", warnings(p))
		}
		p.SetState(gsttest.Null)
	}
}

func TestSourceHoldsUpNothingWhileADeviceIsUnplugged(t *testing.T) {
	p, _ := watchSource(t, "v4l2://"+filepath.Join(t.TempDir(), "video0"), "")
	p.Await("a warning", func() bool { return strings.Contains(warnings(p), "video0: the camera cannot be reached") })
	p.Reach(gsttest.Playing) // for which its sink must not wait
}

// httpCamera wants a login, and returns an address with it.
func httpCamera(t *testing.T, serve http.HandlerFunc) string {
	const password = "s3c^ret/"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="camera"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		serve(w, r)
	}))
	t.Cleanup(server.Close)
	return strings.Replace(server.URL, "://", "://admin:"+password+"@", 1)
}

func TestSourceReadsMJPEGOverHTTPAndComesBackAfterItsEnd(t *testing.T) {
	var calls atomic.Int32
	address := httpCamera(t, func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		w.Header().Set("Content-Type", "multipart/x-mixed-replace; boundary=frame")
		for n := range 8 {
			var picture bytes.Buffer
			_ = jpeg.Encode(&picture, cliptest.Frame(n), nil)
			fmt.Fprintf(w, "--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n", picture.Len(), &picture)
			w.(http.Flusher).Flush()
			time.Sleep(20 * time.Millisecond)
		}
	})
	p, times := watchSource(t, address, "")
	p.Await("a second connection's frames", func() bool { return calls.Load() > 1 && times.len() > 8 })
	wantText(t, warnings(p), "the camera closed the stream")
	for i, all := 1, times.all(); i < len(all); i++ {
		if all[i] <= all[i-1] || len(p.Messages(gsttest.EOS)) > 0 {
			t.Fatalf("the frames are at %v", all)
		}
	}
	p, _ = watchSource(t, strings.Replace(address, "s3c", "s3c2", 1), "")
	p.Await("a refusal", func() bool { return strings.Contains(warnings(p), "another user name or password") })
}

func TestSourcePlaysHLSAtItsOwnPace(t *testing.T) {
	for _, kind := range []string{"mpegts", "fmp4"} {
		dir := t.TempDir()
		cliptest.FFmpeg(t, filepath.Join(dir, "a.m3u8"),
			"PATTERN=s=160x96:d=1.2 -f lavfi -i sine=d=1.2 -pix_fmt yuv420p -g 10 -hls_time 0.4 -hls_segment_type "+kind)
		address := httpCamera(t, http.FileServer(http.Dir(dir)).ServeHTTP)
		began := time.Now()
		p, times := watchSource(t, address+"/a.m3u8", "stop-at-end=true")
		p.Finish()
		if took := time.Since(began); times.len() != 30 || took < 1100*time.Millisecond {
			t.Errorf("of %s, %d frames came in %v: %s", kind, times.len(), took, warnings(p))
		}
	}
}

func TestNothingThatACameraSendsOpensALocalFile(t *testing.T) {
	private := cliptest.Video(t, filepath.Join(t.TempDir(), "private.ts"), 5, cliptest.H264+" ! mpegtsmux")
	opens, err := unix.InotifyInit1(unix.IN_NONBLOCK)
	if err == nil {
		defer unix.Close(opens)
		_, err = unix.InotifyAddWatch(opens, private, unix.IN_OPEN)
	}
	if err != nil {
		t.Fatal(err)
	}
	opened := func() bool { n, _ := unix.Read(opens, make([]byte, 4096)); return n > 0 }
	playlist := func(segment string) string {
		return "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n" + segment + "\n#EXT-X-ENDLIST\n"
	}
	pages := map[string]string{
		"/segment.m3u8": playlist("file://" + private),
		"/variant.m3u8": "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\nfile://" + private + "\n",
		"/nested.m3u8":  playlist("segment.m3u8"),
		"/dash.mpd": `<?xml version="1.0"?><MPD xmlns="urn:mpeg:dash:schema:mpd:2011" type="static" mediaPresentationDuration="PT1S"` +
			` profiles="urn:mpeg:dash:profile:isoff-on-demand:2011"><Period><AdaptationSet mimeType="video/mp2t">` +
			`<Representation id="1" bandwidth="1"><BaseURL>file://` + private + `</BaseURL></Representation></AdaptationSet></Period></MPD>`,
		"/part":     "--frame\r\nContent-Type: application/x-hls\r\n\r\n" + playlist("file://"+private) + "\r\n--frame--\r\n",
		"/redirect": "",
	}
	address := httpCamera(t, func(w http.ResponseWriter, r *http.Request) {
		if pages[r.URL.Path] == "" {
			http.Redirect(w, r, "file://"+private, http.StatusFound)
		}
		fmt.Fprint(w, pages[r.URL.Path])
	})
	var checks []func()
	for path := range pages {
		p, times := watchSource(t, address+path, "timeout=2000")
		checks = append(checks, func() {
			p.Await("the loss of "+path, func() bool { return warnings(p) != "" || times.len() > 0 })
			if opened() || times.len() > 0 || strings.Contains(warnings(p), "s3c") {
				t.Errorf("%s gives %d frames and %s", path, times.len(), warnings(p))
			}
		})
	}
	for _, check := range checks {
		check()
	}
	if _, err := os.ReadFile(private); err != nil || !opened() {
		t.Errorf("the watch does not see the file being opened: %v", err)
	}
}
