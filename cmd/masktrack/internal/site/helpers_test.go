package site

import (
	"bytes"
	"cmp"
	"context"
	"flag"
	"image"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"masktrack/engine/command"
	"masktrack/engine/mask"
)

const (
	patience = time.Minute
	password = "hunter2"
)

var (
	// With lasting, no lease runs out and no request is given up, however busy the machine is.
	lasting = timing{lease: 2 * patience, hold: patience, tick: 250 * time.Millisecond, period: patience, blind: 2 * patience, grace: time.Hour}
	// With hasty, cameras soon move to a worker that has more room.
	hasty = timing{lease: lasting.lease, hold: lasting.hold, tick: lasting.tick, period: time.Second, blind: lasting.blind, grace: lasting.grace}
	// With brief, leases run out too, as they must when a worker or a server is lost.
	brief = timingOf(2 * time.Second)
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "32") // these tests mostly wait for leases
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func await(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for start := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > patience {
			tb.Fatalf("waited %v for %s", patience, what)
		}
	}
}

func open(t *testing.T, o Options) *Site {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	o.timing, o.Log = cmp.Or(o.timing, lasting), slog.New(slog.NewTextHandler(t.Output(), nil))
	s, err := Open(ctx, o)
	check(t, err)
	t.Cleanup(s.Close)
	return s
}

func camera(name string) Camera {
	return Camera{Name: name, Address: must(ParseAddress("rtsp://admin:" + password + "@camera.example/live"))}
}

func add(t *testing.T, s *Site, names ...string) {
	t.Helper()
	for _, name := range names {
		check(t, s.AddCamera(t.Context(), camera(name)))
	}
}

func square(x int) *mask.Mask {
	return mask.New(image.Rect(x, 2, x+4, 6), bytes.Repeat([]byte{1}, 16))
}

// seed starts an object, and returns its id.
func seed(t *testing.T, s *Site, camera, name string, x int) (id int) {
	t.Helper()
	await(t, "a worker to take "+camera, func() bool { info, _ := s.Camera(camera); return info.State == Running })
	reply, err := s.Command(t.Context(), command.Command{Op: command.Seed, Camera: camera, Name: name, Mask: new(square(x).RLE(64, 48))})
	if err != nil || !reply.OK {
		t.Fatalf("seeding %s: %+v, %v", name, reply, err)
	}
	return reply.ID
}

// A fake is a worker whose objects stay where they were seeded.
type fake struct {
	stop func()

	mu      sync.Mutex
	running map[string]*Handle
	runs    int
	frames  int
}

func work(tb testing.TB, s *Site, w Worker) *fake {
	f := &fake{running: map[string]*Handle{}}
	f.stop = start(tb, s, w, f.run)
	return f
}

func start(tb testing.TB, s *Site, w Worker, run Runner) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var done sync.WaitGroup
	done.Go(func() {
		if err := s.Work(ctx, w, run); err != nil {
			tb.Error(err)
		}
	})
	stop = func() { cancel(); done.Wait() }
	tb.Cleanup(stop)
	return stop
}

func (f *fake) locked(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
}

func (f *fake) load() (n int) { f.locked(func() { n = len(f.running) }); return n }
func (f *fake) counts() (runs, frames int) {
	f.locked(func() { runs, frames = f.runs, f.frames })
	return
}

func (f *fake) handle(tb testing.TB, name string) (h *Handle) {
	tb.Helper()
	await(tb, name+" to run", func() bool { f.locked(func() { h = f.running[name] }); return h != nil })
	return h
}

func (f *fake) run(ctx context.Context, h *Handle) {
	name := h.Camera().Name
	f.locked(func() { f.running[name] = h; f.runs++ })
	defer f.locked(func() { delete(f.running, name) })
	frame := mask.Frame{Camera: name, Width: 64, Height: 48, State: mask.Tracked}
	lastID := 0
	obey := func(c command.Command) {
		reply := c.Reply(nil)
		lastID = max(lastID, c.ID)
		switch c.Op {
		case command.Seed:
			if reply.ID = c.ID; c.ID == 0 {
				lastID++
				reply.ID = lastID
			}
			o := mask.Object{ID: reply.ID, Name: c.Name, Class: c.Class, Quality: 1, Mask: must(c.Mask.Mask())}
			frame.Objects = append(slices.Clone(frame.Objects), o)
		case command.Drop:
			i := slices.IndexFunc(frame.Objects, func(o mask.Object) bool { return o.Name == c.Name })
			h.Event(command.Event{Type: command.Dropped, Camera: name, ID: frame.Objects[i].ID})
			frame.Objects = slices.Delete(slices.Clone(frame.Objects), i, i+1)
		case command.Everything:
			return // is never answered
		}
		h.Result(frame)
		frame.Number++
		h.Event(reply)
	}
	for _, c := range h.Saved().Commands(name, image.Pt(64, 48)) {
		obey(c)
	}
	h.SetStatus(Status{State: Running})
	for {
		select {
		case <-ctx.Done():
			return
		case c := <-h.Commands():
			obey(c)
		case <-time.After(50 * time.Millisecond):
			h.Result(frame)
			frame.Number++
			f.locked(func() { f.frames++ })
		}
	}
}

// A result is a Message, parsed.
type result struct {
	mask.Frame
	epoch uint64
}

// subscribe keeps more messages than any test sends.
func subscribe(t *testing.T, s *Site, camera string, kinds ...Kind) <-chan Message {
	messages := make(chan Message, 1<<14)
	t.Cleanup(must(s.Subscribe(camera, func(m Message) { messages <- m }, kinds...)))
	return messages
}

// nextResult returns the first result from now on that is wanted.
func nextResult(t *testing.T, s *Site, camera string, wanted func(result) bool) result {
	t.Helper()
	for messages, timeout := subscribe(t, s, camera, Results), time.After(patience); ; {
		select {
		case m := <-messages:
			r := result{epoch: m.Epoch}
			if check(t, r.UnmarshalJSON(m.Line)); wanted(r) {
				return r
			}
		case <-timeout:
			t.Fatalf("camera %q gave no such result in %v", camera, patience)
		}
	}
}

func hasObjects(r result) bool { return len(r.Objects) > 0 }

// A WorkerInfo is a live worker and its load.
type WorkerInfo struct {
	Worker
	Cameras int
}

// Workers lists the live workers by name. Like Cameras, it answers from memory.
func (s *Site) Workers() []WorkerInfo {
	now := s.view.now()
	loads := now.loads()
	list := make([]WorkerInfo, 0, len(now.workers))
	for lease, w := range now.workers {
		list = append(list, WorkerInfo{w.Worker, loads[lease]})
	}
	slices.SortFunc(list, func(a, b WorkerInfo) int { return strings.Compare(a.Name+"\x00"+a.URL, b.Name+"\x00"+b.URL) })
	return list
}
