package driver

import (
	"fmt"
	"image"
	"strings"
	"testing"
	"time"

	"masktrack/engine"
	"masktrack/engine/mask"
)

// The rig's frames grow brighter by a level each, so the 17th after a look is the first to have changed.

// causes gives the first letter of each frame's first unsure place, or a dot.
func (r *rig) causes(from, to int64) (text string) {
	r.leaving.Wait()
	for n := from; n < to; n++ {
		if places := r.out[n].Unsure; len(places) > 0 {
			text += string(places[0].Cause[:1])
		} else {
			text += "."
		}
	}
	return text
}

func watching(base Settings, takes time.Duration, level Privacy) (Settings, *finder) {
	settings, f := finding(base, takes, 255, "cat")
	settings.Privacy, settings.Interval = level, 20*period
	return settings, f
}

func TestWhatChangesBetweenLooksIsUnsureOrGetsALook(t *testing.T) {
	for level, want := range map[Privacy][2]string{
		Off:      {"[0 20]", strings.Repeat(".", 36)},
		Watching: {"[0 20]", strings.Repeat(".", 17) + "ccc" + strings.Repeat(".", 16)},
		Hiding:   {"[0 17 34]", strings.Repeat(".", 36)},
	} {
		settings, f := watching(Settings{}, ms, level)
		play(t, settings, ms, func(r *rig) {
			r.sendUntil(36)
			r.want(fmt.Sprint("the looks at level ", level), f.shown(), want[0])
			r.want(fmt.Sprint("the causes at level ", level), r.causes(0, 36), want[1])
		})
	}
}

func TestAFrameThatCannotBeWatchedIsUnsureAllOver(t *testing.T) {
	settings, _ := watching(Settings{}, ms, Watching)
	play(t, settings, ms, func(r *rig) {
		for n := range 6 {
			r.unreadable = n == 3
			r.send()
		}
		r.want("the causes", r.causes(0, 6), "...f..")
	})
}

func TestWhatChangesStaysUnsureWhileLooksFailOrAreSlow(t *testing.T) {
	for name, upset := range map[string]func(*finder){
		"failing": func(f *finder) { f.down.Store(true) },
		"slow":    func(f *finder) { f.stuck.Store(true) },
	} {
		settings, f := watching(live, 2*period+ms, Hiding)
		play(t, settings, ms, func(r *rig) {
			r.sendUntil(10)
			upset(f)
			r.sendUntil(100)
			r.want(name, r.causes(0, 100), "sss"+strings.Repeat(".", 14)+strings.Repeat("c", 83))
			if last := r.out[99]; !last.Watched || last.State != mask.Tracked {
				t.Errorf("%s: %+v", name, last)
			}
		})
	}
}

func TestADetectorUpstreamClearsNothingBySayingNothing(t *testing.T) {
	for _, settings := range []Settings{live, {}} {
		settings.Finding = Finding{Upstream: true, Follow: []string{"cat"}, Confidence: 0.5, Interval: period, Privacy: Hiding}
		play(t, settings, ms, func(r *rig) {
			r.sendUntil(3)
			r.next.Detections = []engine.Detection{{Class: "van", Confidence: 1}}
			r.sendUntil(30)
			r.next.Detections = []engine.Detection{{Class: "cat", Confidence: 0.2, Box: [4]float64{1, 1, 3, 3}}}
			r.send()
			r.want("causes", r.causes(0, 30), "sss"+strings.Repeat(".", 17)+strings.Repeat("c", 10))
			r.want("at the start", string(r.out[0].Unlooked()), "silent")
			r.want("a faint box", fmt.Sprint(r.out[30].Unsure), fmt.Sprint([]mask.Unsure{{Cause: mask.Seen, Box: image.Rect(1, 1, 3, 3), Class: "cat"}}))
		})
	}
}

func TestAStaleFrameIsWatchedUnlessSomethingWasPrompted(t *testing.T) {
	settings, _ := watching(live, ms, Hiding)
	play(t, settings, ms, func(r *rig) {
		r.loading = time.Hour
		r.sendUntil(5)
		r.send(seed("a"))
		r.sendUntil(8)
		r.leaving.Wait()
		if before, after := r.out[4], r.out[7]; before.State != mask.Stale || !before.Accounts(r.size) || after.Accounts(r.size) {
			t.Errorf("before the seed: %+v\nafter it: %+v", before, after)
		}
	})
}
