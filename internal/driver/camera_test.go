package driver

import (
	"errors"
	"fmt"
	"image"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"masktrack/engine/command"
	"masktrack/engine/mask"
)

const ms = time.Millisecond

func TestAFastModelTracksEveryFrameInItsOwnTime(t *testing.T) {
	play(t, live, 15*ms, func(r *rig) {
		r.send()
		r.send(seed("a"))
		r.sendUntil(5)
		r.want("states", r.states(0, 5), "TTTTT")
		r.want("delays", fmt.Sprint(r.delays), "map[0:0s 1:15ms 2:15ms 3:15ms 4:15ms]")
		r.want("the model's frames", r.since(), "1 2 3 4")
	})
}

func TestAModelFiveTimesTooSlowForAMinute(t *testing.T) {
	for _, history := range []time.Duration{0, live.History} {
		settings := live
		settings.History = history
		play(t, settings, 5*period+time.Microsecond, func(r *rig) {
			r.send(seed("a"))
			r.sendUntil(1500)
			counts, _ := r.Status()
			r.want("the last states", r.states(1480, 1490), r.states(20, 30))
			for n, delay := range r.delays {
				if f := r.out[n]; delay > live.Latency || n > 5 && (f.State != mask.Held || n-f.TrackedFrame > 10) {
					t.Fatalf("frame %d left %s after %v, with the masks of %d", n, f.State, delay, f.TrackedFrame)
				}
			}
			if counts.Frames != 1500 || counts.Tracked != 299 || counts.Skipped != 1199 {
				t.Errorf("counts = %+v, want a fifth tracked and the rest skipped", counts)
			}
			if taken := r.since(); !strings.HasPrefix(taken, "0 5 10 15 ") || strings.Contains(taken, "*") {
				t.Errorf("the model took %.40s…, want the newest frame each time", taken)
			}
		})
	}
}

func TestASkippedFrameLeavesWithTheNewestMasksThatAreNotLater(t *testing.T) {
	play(t, live, 91*ms, func(r *rig) {
		r.downstream = 300 * ms
		r.send(seed("a"))
		r.sendUntil(14)
		r.want("states", r.states(0, 12), "T1T1T1T12T1T")
	})
}

func TestMasksGoStale(t *testing.T) {
	settings := live
	settings.MaxAge, settings.MaxRate = 3*period, 4
	play(t, settings, ms, func(r *rig) {
		r.loading = 2*period + ms
		r.send(seed("a"))
		r.sendUntil(17)
		r.want("loading, then four frames a second", r.states(0, 17), "sss123ssssT123ssT")
		r.next.Fresh = true
		r.sendUntil(23)
		r.want("after a flush", r.states(17, 23), "sssssT")
		if f := r.out[17]; len(f.Objects) != 0 || f.TrackedFrame != -1 {
			t.Errorf("a stale frame is %+v", f)
		}
		r.since()
		r.sendUntil(23 + 250)
		if n := len(strings.Fields(r.since())); n != 40 {
			t.Errorf("%d frames were tracked in ten seconds at max-rate 4", n)
		}
	})
}

func TestFramesLeaveEarlyWhenUpstreamHasNoMoreToLend(t *testing.T) {
	settings := live
	settings.Room, settings.Latency = 1, time.Second
	play(t, settings, 10*time.Second, func(r *rig) {
		r.send(seed("a"))
		r.sendUntil(4)
		r.want("delays", fmt.Sprint(r.delays), "map[0:40ms 1:40ms 2:40ms]")
	})
}

func TestHeldMasksAreAsOldAsEitherClockSays(t *testing.T) {
	play(t, live, 10*period, func(r *rig) {
		r.send(seed("a"))
		r.sendUntil(11)
		r.next.PTS = mask.NoPTS
		r.send()
		r.next.PTS = 12*period + time.Second
		r.send()
		r.sendUntil(20)
		for n, extra := range map[int64]time.Duration{10: 0, 11: 0, 12: time.Second} {
			if f := r.out[n]; f.State != mask.Held || f.Age != time.Duration(n-f.TrackedFrame)*period+extra {
				t.Errorf("frame %d is %s, with masks from frame %d and %v ago", n, f.State, f.TrackedFrame, f.Age)
			}
		}
	})
}

func TestHeldMasksFollowAChangeOfSize(t *testing.T) {
	play(t, live, 10*period, func(r *rig) {
		r.send(seed("a"))
		r.sendUntil(12)
		r.size = image.Pt(32, 20)
		r.send()
		r.want("states", r.states(11, 13), "99")
		if before, after := r.out[11].Objects[0], r.out[12].Objects[0]; before.Mask.Box != image.Rect(0, 0, 4, 4) ||
			after.Mask.Box != image.Rect(0, 0, 16, 20) || after.ID != before.ID || r.out[12].Width != 32 {
			t.Errorf("%+v became %+v", before.Mask, after.Mask)
		}
	})
}

func TestALateSeedCatchesUpInAFewStrides(t *testing.T) {
	everyFrame := Settings{History: live.History, HistoryBytes: live.HistoryBytes}
	for _, c := range []struct {
		settings Settings
		pace     time.Duration
		frame    int64
		want     string
	}{
		{live, ms, 59, "59* 69* 79* 89* 100"},
		{live, ms, 97, "97* 100"},
		{live, 30*period + ms, 80, "80* 129"}, // a stride would lose more time than it gains
		{everyFrame, 30 * period, 59, "59* 70* 80* 90* 100"},
	} {
		play(t, c.settings, c.pace, func(r *rig) {
			r.sendUntil(100)
			if err := r.Recall(seedOn("a", c.frame)); err != nil {
				t.Fatal(err)
			}
			time.Sleep(10 * ms)
			r.sendUntil(140)
			if got := r.since(); !strings.HasPrefix(got, c.want) {
				t.Errorf("the model took %.40s, want %s", got, c.want)
			}
		})
	}
}

func TestTheHistoryIsBoundedInTimeAndBytes(t *testing.T) {
	small := live
	small.HistoryBytes = 10 * 8 * 4
	for oldest, settings := range map[int64]Settings{49: live, 90: small} {
		play(t, settings, ms, func(r *rig) {
			r.sendUntil(100)
			atPTS := func(pts time.Duration) command.Command { return command.Command{Op: command.Drop, PTS: &pts} }
			first := time.Duration(oldest) * period
			for _, c := range []command.Command{seedOn("a", oldest-1), atPTS(first - period)} {
				if err := r.Recall(c); err == nil || !strings.Contains(err.Error(), fmt.Sprint("to frame ", oldest, "; raise history")) {
					t.Errorf("got %v", err)
				}
			}
			if err := r.Recall(atPTS(first - period + 1)); err != nil {
				t.Fatal(err)
			}
			time.Sleep(period)
			r.want("the model's frames", r.since(), fmt.Sprint(oldest, "*"))
		})
	}
}

func TestACrowdedPoolShortensTheHistoryAndSparesWhatIsInUse(t *testing.T) {
	play(t, live, 10*period, func(r *rig) { // each step outlasts its frame's time in the history
		r.pool = 5
		r.send(seed("a"))
		r.sendUntil(100)
		if err := r.Recall(seedOn("b", 94)); err == nil || !strings.Contains(err.Error(), "to frame 95; raise frame-memory") {
			t.Errorf("got %v", err)
		}
		if n := r.pictures.Load(); n > 6 || strings.Contains(r.states(20, 100), "s") {
			t.Errorf("it holds %d pictures, and the frames left as %s", n, r.states(20, 100))
		}

		r.offered.Add(100) // by other cameras, while this one is silent
		time.Sleep(time.Second)
		r.Status()
		if synctest.Wait(); r.pictures.Load() != 1 {
			t.Errorf("a silent camera holds %d pictures", r.pictures.Load())
		}
	})
}

func TestAPTSMeansTheLatestTimeThatItWasPassed(t *testing.T) {
	play(t, live, ms, func(r *rig) {
		r.sendUntil(10)
		r.next.PTS = 0
		r.sendUntil(15)
		if err := r.Recall(command.Command{Op: command.Drop, PTS: new(2 * period)}); err != nil {
			t.Fatal(err)
		}
		time.Sleep(period)
		r.want("the model's frames", r.since(), "12*")
	})
}

func TestEveryCommandOfAFloodIsAnsweredOnce(t *testing.T) {
	play(t, live, time.Second, func(r *rig) {
		r.settings.MaxAge = time.Minute
		r.sendUntil(50)
		refused := 0
		for n := range int64(40) {
			if r.Recall(seedOn(fmt.Sprint(n), 10+n)) != nil {
				refused++
			}
		}
		if !r.crowded.Load() || refused < 40-maxTasks-1 {
			t.Errorf("%d were refused", refused)
		}
		time.Sleep(2500 * ms)
		start := time.Now()
		r.Rest(r.Context(), errors.New("ended"))
		names := map[string]bool{}
		for _, e := range r.events {
			names[e.Name] = true
		}
		if len(r.events) != 40-refused || len(names) != len(r.events) || time.Since(start) > 0 {
			t.Errorf("%d replies to %d commands, after %v", len(r.events), 40-refused, time.Since(start))
		}
		r.sendUntil(100)
		if len(r.errs) > 0 || len(r.out[90].Objects) == 0 {
			t.Errorf("after a rest: errors %v, and %+v", r.errs, r.out[90])
		}
	})
}

func TestAFailureIsReportedOnceAndFreesEveryone(t *testing.T) {
	for want, fault := range map[string]func() error{
		`camera "door", frame 0: device lost`: func() error { return errors.New("device lost") },
		"internal error in masktrack: oops":   func() error { panic("oops") },
	} {
		play(t, Settings{}, ms, func(r *rig) {
			r.fault = fault
			r.send(seed("a"))
			r.send(seed("b"))
			r.Rest(r.Context(), nil)
			last := r.events[len(r.events)-1]
			if len(r.errs) != 1 || !strings.Contains(r.errs[0].Error(), want) || len(r.out) != 0 || last.Name != "b" || last.OK {
				t.Errorf("errors %v, results %v and events %v", r.errs, r.out, r.events)
			}
		})
	}
}

func TestOnlyThePicturesInUseAreKept(t *testing.T) {
	settings, _ := finding(live, 50*period+ms, 0, "cat")
	settings.History = 0
	play(t, settings, 5*period+ms, func(r *rig) {
		var most int32
		for range 500 {
			r.send()
			most = max(most, r.pictures.Load())
		}
		// A look's frame and waypoints, those of the look before, the model's frame and the newest.
		if most < maxWaypoints || most > 2*maxWaypoints+2 {
			t.Errorf("%d pictures were kept at once", most)
		}
	})
}

func TestAClosedCameraStillAnswers(t *testing.T) {
	play(t, live, ms, func(r *rig) {
		r.sendUntil(3)
		r.Close()
		<-r.Done()
		_, err := r.offer(seed("late")).Collect(r.Context())
		counts, _ := r.Status()
		if !errors.Is(err, ErrStopped) || !errors.Is(r.Recall(seedOn("a", 2)), ErrStopped) || counts.Frames != 3 ||
			len(r.events) != 1 || r.events[0].OK || len(r.errs) > 0 {
			t.Errorf("got %v, with counts %+v, events %+v and errors %v", err, counts, r.events, r.errs)
		}
	})
}

func TestAPanicInTheLoopStopsOnlyItsCamera(t *testing.T) {
	play(t, Settings{}, ms, func(r *rig) {
		r.send()
		_ = r.Recall(seedOn("a", 7)) // which the caller must not do before frame 7
		<-r.Done()
		if len(r.errs) != 1 || !strings.Contains(r.errs[0].Error(), "internal error in masktrack") {
			t.Errorf("errors: %v", r.errs)
		}
	})
}
