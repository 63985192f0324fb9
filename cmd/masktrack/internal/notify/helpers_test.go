package notify

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"image"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"masktrack/cmd/masktrack/internal/site"
	"masktrack/engine/mask"
	"masktrack/zones"
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "16") // these tests mostly wait
	os.Exit(m.Run())
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("waited a minute for %s", what)
		}
	}
}

// A rig is a real site, whose cameras see only what a test shows them.
type rig struct {
	*site.Site
	t    *testing.T
	runs chan *site.Handle
	log  *os.File
}

func newRig(t *testing.T) *rig {
	s, err := site.Open(t.Context(), site.Options{Data: t.TempDir(), Retention: site.Retention{Size: 16 << 20}, Log: slog.New(slog.DiscardHandler)})
	check(t, err)
	t.Cleanup(s.Close)
	r := &rig{Site: s, t: t, runs: make(chan *site.Handle, 16)}
	r.log, err = os.Create(filepath.Join(t.TempDir(), "log"))
	check(t, err)
	t.Cleanup(func() { r.log.Close() })
	r.background(func(ctx context.Context) {
		_ = s.Work(ctx, site.Worker{}, func(ctx context.Context, h *site.Handle) {
			h.SetStatus(site.Status{State: site.Running})
			r.runs <- h
			<-ctx.Done()
		})
	})
	return r
}

func (r *rig) background(run func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { run(ctx) })
	stop = func() { cancel(); running.Wait() }
	r.t.Cleanup(stop)
	return stop
}

func (r *rig) notify(o Options) (stop func()) {
	o.Log = slog.New(slog.NewTextHandler(io.MultiWriter(r.log, r.t.Output()), nil))
	n, err := New(r.t.Context(), r.Site, o)
	check(r.t, err)
	return r.background(n.Run)
}

// awaitLog also checks that the log has no secret.
func (r *rig) awaitLog(text string) {
	r.t.Helper()
	await(r.t, text, func() bool {
		log, err := os.ReadFile(r.log.Name())
		if check(r.t, err); strings.Contains(string(log), "s3cr") {
			r.t.Fatal("the log has a secret")
		}
		return strings.Contains(string(log), text)
	})
}

// add starts a camera with one zone, which is all of its picture, and one line.
func (r *rig) add(camera, zone string) *site.Handle {
	a, err := site.ParseAddress("rtsp://camera.example/live")
	check(r.t, err)
	check(r.t, r.AddCamera(r.t.Context(), site.Camera{Name: camera, Address: a, Layout: zones.Layout{
		Zones: []zones.Shape{{Name: zone, Points: [][2]float64{{0, 0}, {1, 0}, {1, 1}, {0, 1}}}},
		Lines: []zones.Shape{{Name: "path", Points: [][2]float64{{0.9, 0}, {0.9, 1}}}},
	}}))
	return <-r.runs
}

// show gives a camera a frame with so many objects.
func show(h *site.Handle, objects int, snapshot string) {
	f := mask.Frame{Width: 64, Height: 48, State: mask.Tracked}
	for i := range objects {
		f.Objects = append(f.Objects, mask.Object{
			ID: i + 1, Name: fmt.Sprint("thing-", i+1), Quality: 1, Mask: mask.New(image.Rect(8, 8, 12, 12), bytes.Repeat([]byte{1}, 16)),
		})
	}
	h.Count(&f, func() site.Snapshot {
		jpeg := make(chan []byte, 1)
		jpeg <- []byte(snapshot)
		return site.Snapshot{JPEG: jpeg}
	})
}
