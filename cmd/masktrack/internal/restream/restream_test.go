package restream

import (
	"context"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"image"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"masktrack/cmd/masktrack/internal/media"
	"masktrack/internal/cliptest"
	"masktrack/internal/proctest"
	"masktrack/internal/rtsptest"
)

const token = "0123456789:@/%abcdef"

// A site has one camera and its twin NAME-2, which send what paint makes.
type site struct {
	name             string
	paint            func() *image.RGBA
	private, removed atomic.Bool
	taps, frames     atomic.Int64
}

func (s *site) Find(name string) (private, exists bool) {
	return s.private.Load(), strings.TrimSuffix(name, "-2") == s.name && !s.removed.Load()
}

func (s *site) Tap(Stream) Tap {
	s.taps.Add(1)
	return s
}

func (s *site) Next(context.Context) (*media.Frame, error) {
	time.Sleep(50 * time.Millisecond)
	s.frames.Add(1)
	return media.FromImage(s.paint())
}

func (s *site) Close() { s.taps.Add(-1) }

func grey(level byte, width, height int) *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	for i := range picture.Pix {
		picture.Pix[i] = level
	}
	return picture
}

// serve returns the server's URL, with a password.
func serve(t *testing.T, s *site, o Options) func(password string) string {
	o.Address, o.Log = "127.0.0.1:0", slog.New(slog.DiscardHandler)
	server, err := Listen(o)
	if err != nil {
		t.Fatal(err)
	}
	var serving sync.WaitGroup
	serving.Go(func() { server.Serve(t.Context(), s) })
	t.Cleanup(func() {
		serving.Wait()
		server.Close()
	})
	return func(password string) string {
		u, _ := url.Parse(server.URL(""))
		if password != "" {
			u.User = url.UserPassword("anyone", password)
		}
		return u.String()
	}
}

func watch(t *testing.T, url string) *rtsptest.Viewer[int] {
	return rtsptest.Watch(t, url, func(frame image.Image) int {
		_, green, _, _ := frame.At(160, 120).RGBA()
		return int(green >> 8)
	})
}

func near(want int) func(int) bool { return func(got int) bool { return got > want-8 && got < want+8 } }

func anything(int) bool { return true }

func refused(t *testing.T, p *proctest.Process, why string) {
	t.Helper()
	if p.Wait() == nil || !strings.Contains(p.Output(), why) {
		t.Errorf("want %s, but ffmpeg says: %s", why, p.Output())
	}
}

func TestOnlyTheTokenOpensAStream(t *testing.T) {
	t.Parallel()
	s := &site{name: "Tür 1/hidden?", paint: func() *image.RGBA { return grey(200, 64, 48) }}
	at, path := serve(t, s, Options{Token: token}), Stream{s.name, Overlay}.Path()
	for address, why := range map[string]string{
		at("") + path: "401", at(token+"0") + path: "401", at("") + "/absent": "401",
		at(token) + "/absent": "404", at(token) + path + "s": "404",
	} {
		refused(t, watch(t, address).Process, why)
	}
	if s.frames.Load() > 0 {
		t.Error("a stream was started for a viewer who was refused")
	}
	viewer := watch(t, at(token)+path)
	viewer.AwaitFrames("the camera", 3, near(200))
	s.removed.Store(true)
	_ = viewer.Wait() // it is cut off
}

func TestCamerasWithLikeNamesAllHaveTheirViews(t *testing.T) {
	t.Parallel()
	at := serve(t, &site{name: "gate@nvr", paint: func() *image.RGBA { return grey(200, 64, 48) }}, Options{})
	for _, s := range []Stream{{"gate@nvr", Plain}, {"gate@nvr-2", Plain}, {"gate@nvr", Hidden}} {
		if strings.Contains(s.Path(), "@") {
			t.Errorf("%s would be read as a login and a host", s.Path())
		}
		watch(t, at("")+s.Path()).AwaitFrames(s.Path(), 1, near(200))
	}
}

func TestAStreamIsEncodedOnceAndOnlyWhileItIsWatched(t *testing.T) {
	t.Parallel()
	var resized atomic.Bool
	s := &site{name: "door", paint: func() *image.RGBA {
		if resized.Load() {
			return grey(100, 97, 51)
		}
		return grey(200, 64, 48)
	}}
	at := serve(t, s, Options{})("")
	first, second := watch(t, at+"/door"), watch(t, at+"/door/?any=query")
	first.AwaitFrames("the camera", 3, near(200))
	second.AwaitFrames("the camera", 3, near(200))
	if n := s.taps.Load(); n != 1 {
		t.Errorf("two viewers have %d streams", n)
	}
	second.Signal(syscall.SIGINT)
	resized.Store(true)
	first.AwaitFrames("another size", 3, near(100))

	s.private.Store(true)
	third := watch(t, at+"/door")
	third.AwaitFrames("the camera", 1, anything)
	if n := s.taps.Load(); n != 2 {
		t.Errorf("with a viewer from before it was private, and one from after, the camera has %d streams", n)
	}
	first.Kill()
	third.Await("a killed viewer's stream to end", func() bool { return s.taps.Load() == 1 })
}

func TestAViewerThatIsStuckHoldsUpNobody(t *testing.T) {
	t.Parallel()
	s := &site{name: "door", paint: func() *image.RGBA {
		noise := image.NewRGBA(image.Rect(0, 0, 640, 480)) // over 100 KB a frame, which soon fills a socket
		_, _ = rand.Read(noise.Pix)
		return noise
	}}
	at := serve(t, s, Options{})("") + "/door"
	stuck := watch(t, at)
	stuck.AwaitFrames("the camera", 1, anything)
	stuck.Signal(syscall.SIGSTOP)
	until := s.frames.Load() + 300 // long enough for RTCP's reports to be stuck too
	stuck.Await("the camera to go on", func() bool { return s.frames.Load() > until })
	watch(t, at).AwaitFrames("another viewer's frames", 20, anything)
}

func TestACertificateMakesItRTSPS(t *testing.T) {
	t.Parallel()
	lender, dir := httptest.NewTLSServer(nil), t.TempDir()
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	write := func(kind string, der []byte) string {
		return cliptest.Write(t, filepath.Join(dir, kind), pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	s := &site{name: "door", paint: func() *image.RGBA { return grey(200, 64, 48) }}
	at := serve(t, s, Options{Token: token, CertFile: write("CERTIFICATE", lender.Certificate().Raw), KeyFile: write("PRIVATE KEY", key)})(token)
	if plain := watch(t, strings.Replace(at, "rtsps:", "rtsp:", 1)+"/door"); plain.Wait() == nil || len(plain.Seen()) > 0 {
		t.Error("the port speaks without TLS")
	}
	watch(t, at+"/door").AwaitFrames("the camera", 3, near(200))
}

func TestAConnectionThatWatchesNothingIsClosed(t *testing.T) {
	t.Parallel()
	conn, err := net.Dial("tcp", strings.TrimPrefix(serve(t, new(site), Options{maxIdle: time.Second})(""), "rtsp://"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_ = conn.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := io.ReadAll(conn); err != nil {
		t.Error(err)
	}
}

func TestOnlyLoopbackGoesWithoutAToken(t *testing.T) {
	for address, open := range map[string]bool{UsualAddress: true, "[::1]:0": true, ":8554": false, "0.0.0.0:8554": false, "192.0.2.1:554": false} {
		if err := (Options{Address: address}).Check(); (err == nil) != open {
			t.Errorf("%s with no token: %v", address, err)
		}
		if err := (Options{Address: address, Token: token}).Check(); err != nil {
			t.Errorf("%s with a token: %v", address, err)
		}
	}
	if status, _ := new(Server).admit(request{tunnelled: true}); status != http.StatusForbidden {
		t.Errorf("a request in an HTTP tunnel gets status %d", status)
	}
}
