package worker

import (
	"context"
	"errors"
	"fmt"
	"image"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"masktrack/cmd/masktrack/internal/media"
	"masktrack/cmd/masktrack/internal/restream"
	"masktrack/cmd/masktrack/internal/site"
	"masktrack/cmd/masktrack/internal/web"
	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
)

var quiet = slog.New(slog.DiscardHandler)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openSite(t *testing.T) *site.Site {
	s, err := site.Open(t.Context(), site.Options{Data: t.TempDir(), Log: quiet})
	must(t, err)
	t.Cleanup(s.Close)
	return s
}

func TestACommandIsOnlyForAFrameThatExists(t *testing.T) {
	newest := mask.Frame{Number: 7, PTS: 700}
	for _, c := range []struct {
		when string
		age  time.Duration
		want string
	}{
		{``, 0, ``}, {``, lull, `,"frame":7`}, {`,"frame":3`, lull, `,"frame":3`}, {`,"frame":7`, 0, `,"frame":7`},
		{`,"pts":700`, lull, `,"pts":700`}, {`,"frame":8`, 0, "refused"}, {`,"pts":701`, 0, "refused"},
	} {
		cmd, err := command.Parse([]byte(`{"op":"drop"` + c.when + `}`))
		must(t, err)
		err = aim(&cmd, newest, c.age)
		if line, _ := cmd.MarshalJSON(); (err != nil) != (c.want == "refused") || err == nil && string(line) != `{"op":"drop"`+c.want+`}` {
			t.Errorf("%q after %v: %s, %v", c.when, c.age, line, err)
		}
	}
}

func TestEnlistingAgainChangesOnlyWhatIsGiven(t *testing.T) {
	s := openSite(t)
	listed := func(name, address string) Listed {
		a, err := site.ParseAddress(address)
		must(t, err)
		return Listed{Camera: site.Camera{Name: name, Address: a}}
	}
	first := []Listed{listed("", "rtsp://u:old@nvr.example/1"), listed("", "rtsp://nvr.example/2"), listed("nvr.example", "rtsp://nvr.example/3")}
	var processes sync.WaitGroup
	for range 3 {
		processes.Go(func() {
			if err := Enlist(t.Context(), s, first); err != nil {
				t.Error(err)
			}
		})
	}
	processes.Wait()
	must(t, Front(s).ChangeCamera(t.Context(), "nvr.example-2", web.Change{Follow: new("cat")}))
	moved := listed("nvr.example", "rtsp://nvr.example/4")
	moved.Priority, moved.HasPriority = 5, true
	must(t, Enlist(t.Context(), s, []Listed{listed("", "rtsp://u:new@nvr.example/1"), moved}))
	got := ""
	for _, c := range s.Cameras() {
		got += fmt.Sprintln(c.Name, c.Address.Reveal(), c.Settings)
	}
	if got != `nvr.example rtsp://nvr.example/4 { 0 5}
nvr.example-2 rtsp://u:new@nvr.example/1 {cat 0 1}
nvr.example-3 rtsp://nvr.example/2 { 0 1}
` {
		t.Errorf("the cameras are:\n%s", got)
	}
}

func TestARecordersChannelsCanBeAddedAtOnceWithNoNames(t *testing.T) {
	s := openSite(t) // which has no worker, so nothing is connected to
	var requests sync.WaitGroup
	for channel := range 8 {
		requests.Go(func() {
			if _, err := Front(s).AddCamera(t.Context(), web.NewCamera{Address: fmt.Sprint("rtsp://nvr.example/", channel)}); err != nil {
				t.Error(err)
			}
		})
	}
	requests.Wait()
	if cameras := s.Cameras(); len(cameras) != 8 || cameras[7].Name != "nvr.example-8" {
		t.Errorf("the cameras are %v", cameras)
	}
}

func TestAnAddressIsAddedOnceUnlessItIsNamed(t *testing.T) {
	s := openSite(t)
	var requests sync.WaitGroup
	for user := range 4 {
		requests.Go(func() {
			_, err := Front(s).AddCamera(t.Context(), web.NewCamera{Address: fmt.Sprintf("rtsp://%d@cam.example/live", user)})
			if err != nil && (!errors.Is(err, web.ErrExists) || !strings.Contains(err.Error(), `at that address, named "cam.example"`)) {
				t.Error(err)
			}
		})
	}
	requests.Wait()
	_, err := Front(s).AddCamera(t.Context(), web.NewCamera{Name: "again", Address: "rtsp://cam.example/live"})
	if cameras := s.Cameras(); err != nil || len(cameras) != 2 {
		t.Errorf("the cameras are %v: %v", cameras, err)
	}
}

func TestALoginFillsInWhatTheAddressLacks(t *testing.T) {
	for login, want := range map[string]string{"": "me:p%40ss@", "admin@": "admin:p%40ss@", "admin:@": "admin:p%40ss@", "admin:own@": "admin:own@"} {
		a, err := addressOf(web.NewCamera{Address: "rtsp://" + login + "cam.example/live", User: "me", Password: "p@ss"})
		if err != nil || a.Reveal() != "rtsp://"+want+"cam.example/live" {
			t.Errorf("%q: got %q, %v", login, a.Reveal(), err)
		}
	}
}

func TestAViewerThatIsStuckHoldsUpNoFrame(t *testing.T) {
	var s screen
	defer s.close()
	show := func(number int64) {
		frame, err := media.FromImage(image.NewRGBA(image.Rect(0, 0, 64, 48)))
		must(t, err)
		s.show(trackedFrame{frame: frame, result: mask.Frame{Number: number, Width: 64, Height: 48, State: mask.Stale}})
	}
	_, stop := s.tap(restream.Plain) // which nobody reads
	defer stop()
	show(0)
	s.stills[0].mu.Lock() // as an encoder that never finishes would
	var viewer sync.WaitGroup
	viewer.Go(func() {
		if p, err := s.picture(t.Context(), 64, -1); err != nil || p.JPEG == nil {
			t.Errorf("the viewer has no picture: %v", err)
		}
	})
	for number := range int64(1000) {
		show(number + 1)
	}
	s.stills[0].mu.Unlock()
	viewer.Wait()
	if p, err := s.picture(t.Context(), 64, 1000); err != nil || p.JPEG != nil {
		t.Errorf("a viewer gets the frame that it has: %v", err)
	}
}

func TestAnUploadWaitsForTheModel(t *testing.T) {
	w := New(openSite(t), Options{Engine: engine.Config{Model: enginetest.Miniature(t), Device: "cpu"}, Log: quiet})
	picture := image.NewRGBA(image.Rect(0, 0, 64, 48))
	answered := make(chan error, 1)
	go func() {
		_, err := w.Everything(t.Context(), picture)
		answered <- err
	}()
	hasty, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := w.Everything(hasty, picture); !errors.Is(err, context.DeadlineExceeded) || w.Health().Ready || len(answered) > 0 {
		t.Fatalf("with no model: %v", err)
	}
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- w.Run(ctx) }()
	if err := <-answered; err != nil || !w.Health().Ready {
		t.Errorf("with the model: %v", err)
	}
	stop()
	must(t, <-ended)
}

func TestAPrivateCameraMayHaveNoTwinInTheClear(t *testing.T) {
	s := openSite(t)
	a, err := site.ParseAddress("rtsp://u:p@cam.example/live")
	must(t, err)
	private := func(name string) Listed {
		return Listed{Camera: site.Camera{Name: name, Address: a, Private: true}, HasPrivate: true}
	}
	must(t, Enlist(t.Context(), s, []Listed{{Camera: site.Camera{Address: a}}}))
	if err := Enlist(t.Context(), s, []Listed{private("door")}); err == nil || !strings.Contains(err.Error(), `"cam.example" shows it`) {
		t.Errorf("got %v", err)
	}
	must(t, Enlist(t.Context(), s, []Listed{private("door"), private("cam.example")}))
}
