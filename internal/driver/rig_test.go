package driver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/engine/mask"
)

const period = 40 * time.Millisecond

// A rig is a camera at 25 frames a second, and a model that takes a set time, both on the fake clock of a bubble. Each
// frame is grey with the low byte of its number, and every object covers the left half of it.
type rig struct {
	*testing.T
	*Camera
	settings   Settings
	size       image.Point
	next       Frame
	pace       time.Duration
	loading    time.Duration
	downstream time.Duration // how long after its arrival a frame is collected
	fault      func() error
	leaving    sync.WaitGroup
	pool       int64 // if set, a picture is overdue once so many more have come
	offered    atomic.Int64
	unreadable bool         // the pictures from now on cannot be scaled for a glance
	pictures   atomic.Int32 // that have not been released

	mu       sync.Mutex
	objects  []mask.Object
	taken    []string // each frame that the model was given; a late one has a star
	events   []command.Event
	errs     []error
	warnings []string
	out      map[int64]mask.Frame
	delays   map[int64]time.Duration
}

var live = Settings{History: 2 * time.Second, HistoryBytes: 1 << 20, Realtime: true, Latency: 100 * time.Millisecond, Room: 8, MaxAge: time.Second}

func play(t *testing.T, settings Settings, pace time.Duration, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{
			T: t, settings: settings, pace: pace, size: image.Pt(8, 4),
			out: map[int64]mask.Frame{}, delays: map[int64]time.Duration{},
		}
		defer func() {
			r.Close()
			<-r.Done()
			r.leaving.Wait()
			if n := r.pictures.Load(); n != 0 {
				t.Errorf("%d pictures were not released", n)
			}
		}()
		test(r)
	})
}

// A picture has no memory behind it, as one on a GPU has none that the host can read.
type picture struct {
	rig        *rig
	size       image.Point
	level      byte
	serial     int64
	unreadable bool
	released   atomic.Bool
}

func (p *picture) Size() image.Point { return p.size }
func (p *picture) Bytes() int        { return p.size.X * p.size.Y }

func (p *picture) Overdue() bool {
	return p.rig.pool > 0 && p.rig.offered.Load()-p.serial >= p.rig.pool
}

func (p *picture) Scale(dst []byte, width, _ int, _ image.Rectangle) error {
	if p.unreadable && width > 1 {
		return errors.New("out of memory")
	}
	if p.released.Load() {
		p.rig.Errorf("picture %d is read after its release", p.level)
	}
	copy(dst, bytes.Repeat([]byte{p.level}, len(dst)))
	return nil
}

func (p *picture) Release() {
	if p.rig.pictures.Add(-1); p.released.Swap(true) {
		p.rig.Errorf("picture %d is released twice", p.level)
	}
}

// offer gives the Camera the next frame.
func (r *rig) offer(commands ...command.Command) *Ticket {
	if r.Camera == nil {
		r.Camera = Start("door", r)
		synctest.Wait()
	}
	frame := r.next
	frame.Arrived, frame.Picture = time.Now(), &picture{rig: r, size: r.size, level: byte(frame.Number), serial: r.offered.Add(1), unreadable: r.unreadable}
	r.pictures.Add(1)
	ticket := r.Submit(frame, r.settings, func() []command.Command { return commands })
	r.next = Frame{Number: frame.Number + 1, PTS: frame.PTS + period, Elapsed: frame.Elapsed + period}
	return ticket
}

// send sends a frame, and lets its period pass. Outside realtime it also waits for it.
func (r *rig) send(commands ...command.Command) {
	ticket := r.offer(commands...)
	frame := ticket.frame.Frame
	r.leaving.Go(func() {
		time.Sleep(r.downstream)
		result, err := ticket.Collect(context.Background())
		r.mu.Lock()
		defer r.mu.Unlock()
		if err == nil {
			r.out[frame.Number], r.delays[frame.Number] = result, time.Since(frame.Arrived)
		}
	})
	if !r.settings.Realtime {
		r.leaving.Wait()
	}
	time.Sleep(period)
	synctest.Wait()
}

func (r *rig) sendUntil(number int64) {
	for r.next.Number < number {
		r.send()
	}
}

// states is how some frames left: u if nobody had looked, T for tracked, s for stale, and for held how many frames old the masks were.
func (r *rig) states(from, to int64) (text string) {
	r.leaving.Wait()
	for n := from; n < to; n++ {
		switch f := r.out[n]; {
		case f.Unlooked() != "":
			text += "u"
		case f.State == mask.Tracked:
			text += "T"
		case f.State == mask.Held:
			text += fmt.Sprint(min(n-f.TrackedFrame, 9))
		default:
			text += "s"
		}
	}
	return text
}

func (r *rig) want(what, got, want string) {
	r.Helper()
	if got != want {
		r.Errorf("%s:\n got %s\nwant %s", what, got, want)
	}
}

// since lists the frames that the model has been given since it was last asked.
func (r *rig) since() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	taken := strings.Join(r.taken, " ")
	r.taken = nil
	return taken
}

func seed(name string) command.Command { return command.Command{Op: command.Seed, Name: name} }

func seedOn(name string, frame int64) command.Command {
	return command.Command{Op: command.Seed, Name: name, Frame: &frame}
}

func (r *rig) Open(ctx context.Context) (Model, error) {
	select {
	case <-time.After(r.loading):
		return model{r}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (r *rig) Announce(events []command.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events = append(r.events, events...)
}

func (r *rig) Fail(err error) { r.errs = append(r.errs, err) }

func (r *rig) Warn(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.warnings = append(r.warnings, err.Error())
}

type model struct{ *rig }

// Retrace finds each object on all the frames but the first.
func (m model) Retrace(_ context.Context, ids []int, frames []engine.Past) error {
	for i, f := range frames[1:] {
		m.checkPixels(f.Frame)
		frames[i+1].Objects = combine(f.Objects, []mask.Object{m.objects[ids[0]-1]})
	}
	return nil
}

func (m model) checkPixels(f engine.Frame) {
	rgb := make([]byte, 3)
	if err := f.Picture.Scale(rgb, 1, 1, image.Rect(0, 0, f.Width, f.Height)); err != nil || rgb[0] != byte(f.Number) {
		m.Errorf("frame %d has the pixels of %d: %v", f.Number, rgb[0], err)
	}
}

// sight starts an object for each class that has none, and returns them.
func (m model) sight(f engine.Frame, r *engine.Result) (started []mask.Object) {
	for _, look := range f.Looks {
		for _, d := range look.Detections {
			if !slices.ContainsFunc(m.objects, func(o mask.Object) bool { return o.Name == d.Class }) {
				o := mask.Object{ID: len(m.objects) + 1, Name: d.Class}
				m.objects, started, r.Started = append(m.objects, o), append(started, o), append(r.Started, o.ID)
			}
		}
		if look.Command != nil {
			r.Events = append(r.Events, look.Command.Reply(nil))
		}
	}
	return started
}

func (model) SetOptions(engine.Options) {}
func (model) Close()                    {}

func (model) TakeTurns(_ context.Context, turn func() bool) error {
	for again := true; again; {
		again = turn()
	}
	return nil
}

func (m model) Track(ctx context.Context, f engine.Frame) (r engine.Result, err error) {
	m.mu.Lock()
	m.taken = append(m.taken, fmt.Sprint(f.Number, map[bool]string{true: "*"}[f.Late]))
	fault := m.fault
	m.mu.Unlock()
	for _, c := range f.Commands {
		m.objects = append(m.objects, mask.Object{ID: len(m.objects) + 1, Name: c.Name})
		r.Events = append(r.Events, c.Reply(nil))
	}
	select {
	case <-time.After(m.pace):
	case <-ctx.Done():
		return r, ctx.Err()
	}
	if fault != nil {
		return r, fault()
	}
	m.checkPixels(f) // at the end of the step, as a second attempt would
	shown := m.sight(f, &r)
	if !f.Late || len(f.Looks) == 0 {
		shown = m.objects
	}
	for _, o := range shown {
		o.Mask = mask.New(image.Rect(0, 0, f.Width/2, f.Height), bytes.Repeat([]byte{1}, f.Width/2*f.Height))
		r.Frame.Objects = append(r.Frame.Objects, o)
	}
	return r, nil
}
