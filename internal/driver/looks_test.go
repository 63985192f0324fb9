package driver

import (
	"context"
	"errors"
	"fmt"
	"image"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"masktrack/engine"
	"masktrack/engine/command"
)

// A finder takes a set time, and sees what it is asked for from some frame on.
type finder struct {
	takes  time.Duration
	from   byte
	down   atomic.Bool
	stuck  atomic.Bool
	frames chan byte // those that it was shown
}

func finding(base Settings, takes time.Duration, from byte, follow ...string) (Settings, *finder) {
	f := &finder{takes: takes, from: from, frames: make(chan byte, 1000)}
	base.Finding = Finding{Finder: f, Pacer: f, Follow: follow, Interval: 10 * period}
	return base, f
}

func (f *finder) Find(ctx context.Context, _ bool, _ []string, ask func() engine.Query) (seen engine.Sighting, err error) {
	q, rgb := ask(), make([]byte, 3)
	if f.stuck.Load() {
		<-ctx.Done()
	}
	if ctx.Err() != nil {
		return seen, ctx.Err()
	}
	select {
	case <-time.After(f.takes):
	case <-ctx.Done():
		return seen, ctx.Err()
	}
	if err := q.Picture.Scale(rgb, 1, 1, image.Rectangle{Max: q.Size}); err != nil || f.down.Load() {
		return seen, errors.Join(err, errors.New("no route"))
	}
	if f.frames <- rgb[0]; rgb[0] >= f.from {
		seen.Detections = []engine.Detection{{Class: q.Phrases[0]}}
	}
	return seen, nil
}

func (f *finder) Repeat(ctx context.Context, look func() time.Duration) {
	for ctx.Err() == nil {
		rest := look()
		select {
		case <-time.After(rest + ms):
		case <-ctx.Done():
		}
	}
}

func (f *finder) shown() string {
	var frames []byte
	for len(f.frames) > 0 {
		frames = append(frames, <-f.frames)
	}
	return fmt.Sprintf("%d", frames)
}

// counts is the number of objects on each of some frames.
func (r *rig) counts(from, to int64) (text string) {
	r.leaving.Wait()
	for n := from; n < to; n++ {
		text += fmt.Sprint(len(r.out[n].Objects))
	}
	return text
}

var findCat = command.Command{Op: command.Find, Text: "cat"}

func TestASlowFindIsSeededOnItsFrameWithNoHistoryWhileTrackingGoesOn(t *testing.T) {
	settings, f := finding(live, 100*period+ms, 0)
	settings.History = 0
	play(t, settings, ms, func(r *rig) {
		r.send(seed("a"))
		r.send(findCat)
		r.sendUntil(101)
		r.want("states", r.states(0, 101), strings.Repeat("T", 101))
		r.since()
		r.sendUntil(103)
		r.want("the finder's frames", f.shown(), "[1]")
		r.want("the model's frames", r.since(), "101 1* 44* 64* 84* 102")
		r.want("objects", r.counts(100, 103), "112")
	})
}

func TestLiveFramesAreUnsureUntilFollowHasLookedAndWhileItCannot(t *testing.T) {
	settings, f := finding(live, 3*period+ms, 40, "cat")
	play(t, settings, ms, func(r *rig) {
		r.sendUntil(10)
		f.down.Store(true)
		r.sendUntil(35)
		f.down.Store(false)
		r.sendUntil(60)
		r.want("states", r.states(0, 45), "uuuuTTTTTTTTTTTTT"+strings.Repeat("u", 26)+"TT")
		r.want("objects", r.counts(54, 58), "0011")
		r.want("warnings", fmt.Sprint(r.warnings), `[camera "door" picks up no new objects until its finder answers: no route]`)
		r.next.Fresh = true
		r.sendUntil(72)
		r.want("after a flush", r.states(60, 72), "uuuuTTTTTTTT")
	})
}

func TestALiveCameraLooksAtOnceWhenFollowOrItsIntervalChanges(t *testing.T) {
	settings, f := finding(live, period+ms, 255, "cat")
	settings.Interval = time.Hour
	play(t, settings, ms, func(r *rig) {
		r.sendUntil(5)
		r.settings.Follow = []string{"dog"}
		r.sendUntil(10)
		r.settings.Interval = 4 * period
		r.sendUntil(19)
		r.settings.Follow = nil
		r.sendUntil(40)
		r.want("the finder's frames", f.shown(), "[0 5 10 15]")
		r.want("states", r.states(0, 20), "uuTTTuuTTTTTTTTTTTTT")
	})
}

func TestAFinderThatFailsTakesNoMasksWithIt(t *testing.T) {
	settings, f := finding(live, period+ms, 255, "cat")
	settings.Interval = time.Hour
	f.down.Store(true)
	play(t, settings, ms, func(r *rig) {
		r.send(seed("a"))
		r.sendUntil(100)
		f.down.Store(false)
		r.sendUntil(140)
		r.want("at the start", r.states(0, 100), strings.Repeat("u", 100))
		r.want("masks and the cause", fmt.Sprint(r.out[99].State, r.counts(99, 100), r.out[0].Unlooked(), r.out[99].Unlooked()), "tracked1startingfailing")
		f.down.Store(true)
		r.settings.Interval = 4 * period
		r.sendUntil(160)
		r.want("later", r.states(135, 160), strings.Repeat("T", 25))
		r.want("warnings", fmt.Sprint(len(r.warnings)), "2")
	})
}

func TestLooksHoldTheirFramesOutsideRealtime(t *testing.T) {
	settings, f := finding(Settings{}, time.Minute, 15, "cat")
	play(t, settings, ms, func(r *rig) {
		r.sendUntil(22)
		r.send(command.Command{Op: command.Find, Text: "dog"})
		r.want("the finder's frames", f.shown(), "[0 10 20 22]")
		r.want("the model's frames", r.since(), "0 10 20 21 22")
		r.want("states", r.states(0, 23), strings.Repeat("T", 23))
		r.want("objects", r.counts(18, 23), "00112")
	})
}

func TestEveryOpenFindIsAnsweredAtTheEnd(t *testing.T) {
	settings, _ := finding(live, time.Hour, 0)
	play(t, settings, ms, func(r *rig) {
		for range maxOpenLooks + 1 {
			r.send(findCat)
		}
		r.Rest(r.Context(), errors.New("ended"))
		if len(r.events) != maxOpenLooks+1 || !strings.Contains(r.events[0].Error, "limit of 16 looks") || r.events[maxOpenLooks].Error != "command: ended" {
			t.Errorf("replies: %+v", r.events)
		}
	})
}

func TestDetectionsOnFramesThatTheModelSkipsAreTakenIn(t *testing.T) {
	settings := live
	settings.History, settings.Finding = 0, Finding{Upstream: true, Follow: []string{"Cat", "dog"}, Confidence: 0.5, Interval: time.Hour}
	play(t, settings, 4*period+ms, func(r *rig) {
		r.send(seed("a"))
		r.send()
		r.next.Detections = []engine.Detection{{Class: "cat", Confidence: 0.9}, {Class: "dog", Confidence: 0.4}, {Class: "van", Confidence: 1}}
		r.sendUntil(30)
		if got := r.since(); !strings.HasPrefix(got, "0 4 2* ") {
			t.Errorf("the model took %s", got)
		}
		if r.leaving.Wait(); len(r.out[29].Objects) != 2 || r.out[29].Objects[1].Name != "cat" {
			t.Errorf("objects: %+v", r.out[29].Objects)
		}
	})
}

func TestANewObjectIsTracedBackThroughTheFramesThatAreHeld(t *testing.T) {
	settings, f := finding(Settings{}, ms, 12, "cat")
	settings.LookBack = 5 * period
	play(t, settings, ms, func(r *rig) {
		var held []*Ticket
		collect := func() {
			r.out[held[0].frame.Number], _ = held[0].Collect(r.Context())
			held = held[1:]
		}
		for range 15 {
			ticket := r.offer()
			if held = append(held, ticket); ticket.Await(r.Context()) == nil && held[0].Overtaken(ticket) {
				collect()
			}
		}
		if err := held[len(held)-1].LookLast(r.Context()); err != nil {
			t.Fatal(err)
		}
		for len(held) > 0 {
			collect()
		}
		r.want("the finder's frames", f.shown(), "[0 10 14]")
		r.want("objects", r.counts(0, 15), "000000000011111")
	})
}
