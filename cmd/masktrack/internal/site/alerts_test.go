package site

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"masktrack/cmd/masktrack/internal/alert"
	"masktrack/engine/command"
	"masktrack/engine/mask"
	"masktrack/zones"
)

// small is an archive for which every disk has room.
var small = Retention{Size: 16 << 20}

func withGate(c *Camera) {
	c.Layout = zones.Layout{Zones: []zones.Shape{{Name: "gate", Points: [][2]float64{{0, 0}, {1, 0}, {1, 1}, {0, 1}}}}}
}

func addWithGate(t *testing.T, s *Site, name string) {
	t.Helper()
	c := camera(name)
	withGate(&c)
	check(t, s.AddCamera(t.Context(), c))
}

// stage starts a worker whose cameras see only what the test shows them.
func stage(t *testing.T, s *Site) (runs <-chan *Handle, stop func()) {
	handles := make(chan *Handle, 16)
	return handles, start(t, s, Worker{}, func(ctx context.Context, h *Handle) {
		h.SetStatus(Status{State: Running, Hiding: h.Camera().Private})
		handles <- h
		<-ctx.Done()
	})
}

// show gives a camera a frame that has just these objects. Its snapshot is the list of them.
func show(h *Handle, ids ...int) {
	f := mask.Frame{Camera: h.name, Width: 64, Height: 48, State: mask.Tracked}
	for _, id := range ids {
		f.Objects = append(f.Objects, mask.Object{ID: id, Name: fmt.Sprint("thing-", id), Quality: 1, Mask: square(20)})
	}
	h.Count(&f, func() Snapshot {
		jpeg := make(chan []byte, 1)
		jpeg <- fmt.Append(nil, ids)
		return Snapshot{JPEG: jpeg, Hidden: h.Camera().Private}
	})
}

// awaitStory waits for a camera's events, as in "entered 1, left 1", and returns them.
func awaitStory(t *testing.T, s *Site, camera, want string) (alerts []alert.Alert) {
	t.Helper()
	var story []string
	await(t, want, func() bool {
		page, _ := s.Alerts(t.Context(), alert.Filter{Camera: camera}, 0, 100)
		alerts, story = page.Alerts, nil
		slices.Reverse(alerts)
		for _, a := range alerts {
			story = append(story, fmt.Sprint(a.Event.Type, " ", a.Event.ID))
		}
		return len(story) > strings.Count(want, ",")
	})
	if got := strings.Join(story, ", "); got != want {
		t.Fatalf("the events are %s, want %s", got, want)
	}
	return alerts
}

func wantCounts(t *testing.T, s *Site, camera, want string) {
	t.Helper()
	totals, _, err := s.Counts(t.Context(), must(s.Camera(camera)).Camera)
	if got := fmt.Sprint(totals["gate"]); err != nil || got != "map["+want+"]" {
		t.Errorf("the counts are %s, want %s: %v", got, want, err)
	}
}

func storedIn(t *testing.T, s *Site, stream string) uint64 {
	return must(s.js.Stream(t.Context(), stream)).CachedInfo().State.Msgs
}

func TestCountsOutlastARestartARenameAndAReset(t *testing.T) {
	t.Parallel()
	o := Options{Data: t.TempDir(), Retention: small}
	s := open(t, o)
	runs, stop := stage(t, s)
	add(t, s, "door")
	h := <-runs
	if _, err := s.js.Stream(t.Context(), eventsStream); !errors.Is(err, jetstream.ErrStreamNotFound) || s.view.now().format.value != firstFormat {
		t.Errorf("a site with no zones has format %d, and for its archive: %v", s.view.now().format.value, err)
	}
	check(t, s.UpdateCamera(t.Context(), "door", withGate))
	await(t, "the zone to be taken up", func() bool { return must(s.Camera("door")).Counts["gate"] != nil })
	show(h, 1)
	show(h, 1, 2)
	stop()
	s.Close()

	s = open(t, o)
	runs, _ = stage(t, s)
	wantCounts(t, s, "door", "entered:2 left:0 occupancy:2")
	show(<-runs, 1, 2, 3)
	check(t, s.UpdateCamera(t.Context(), "door", func(c *Camera) { c.Name = "porch" }))
	h = <-runs
	show(h, 1, 2, 3)
	show(h, 2, 3)
	check(t, s.ResetCounts(t.Context(), "porch", "gate"))
	wantCounts(t, s, "porch", "entered:0 left:0 occupancy:2")
	show(h, 3)
	alerts := awaitStory(t, s, "porch", "entered 1, entered 2, entered 3, left 1, reset 0, left 2")
	wantCounts(t, s, "porch", "entered:0 left:1 occupancy:1")
	if jpeg, err := s.Snapshot(t.Context(), alerts[1].ID); string(jpeg) != "[1 2]" || alerts[1].Event.Camera != "porch" || alerts[1].Counts["entered"] != 2 {
		t.Errorf("%s has the snapshot %s: %v", alerts[1].Line(), jpeg, err)
	}
	if line := string(alerts[4].Line()); !strings.HasSuffix(line, `"zone":"gate","counts":{"entered":0,"left":0,"occupancy":2},"type":"reset","camera":"porch"}`) {
		t.Errorf("a reset is %s", line)
	}
	if err := s.ResetCounts(t.Context(), "porch", "gait"); !errors.Is(err, ErrInvalid) {
		t.Errorf("resetting a zone that is not there: %v", err)
	}
}

func TestAllLeaveTheZonesOfACameraThatStaysBlind(t *testing.T) {
	t.Parallel()
	blind := lasting
	blind.blind = time.Millisecond
	s := open(t, Options{Data: t.TempDir(), Retention: small, timing: blind})
	runs, _ := stage(t, s)
	addWithGate(t, s, "door")
	show(<-runs, 1)
	if left := awaitStory(t, s, "door", "entered 1, left 1")[1]; left.Event.Passage.Cause != command.CauseEnded || left.Snapshot != 0 {
		t.Errorf("got %s", left.Line())
	}
	wantCounts(t, s, "door", "entered:1 left:1 occupancy:0")
}

func TestClearSnapshotsGoWhenACameraIsMadePrivateAndAllWhenItIsRemoved(t *testing.T) {
	t.Parallel()
	s := open(t, Options{Data: t.TempDir(), Retention: small})
	runs, stop := stage(t, s)
	addWithGate(t, s, "door")
	h := <-runs
	show(h, 1)
	first := awaitStory(t, s, "door", "entered 1")[0]
	slow := make(chan []byte, 1)
	h.Count(&mask.Frame{Width: 64, Height: 48, State: mask.Tracked}, func() Snapshot { return Snapshot{JPEG: slow} })
	check(t, s.UpdateCamera(t.Context(), "door", makePrivate))
	if n := storedIn(t, s, snapshotsStream); n != 0 {
		t.Errorf("%d clear snapshots are still stored", n)
	}
	h = <-runs
	slow <- []byte("clear, and late")
	show(h, 2)
	for i, a := range awaitStory(t, s, "door", "entered 1, left 1, entered 2") {
		if _, err := s.Snapshot(t.Context(), a.ID); errors.Is(err, ErrNoSnapshot) != (i < 2) || (a.Snapshot == 0) != (i < 2) {
			t.Errorf("%s: %v", a.Line(), err)
		}
	}
	if n := storedIn(t, s, snapshotsStream); n != 1 {
		t.Errorf("%d snapshots are stored, want the hidden one", n)
	}

	// One whose deletion has failed is not shown either.
	first.Snapshot = must(s.js.Publish(t.Context(), snapshotSubject(first.CameraID, false), []byte("clear"))).Sequence
	id := must(s.js.Publish(t.Context(), eventsPrefix+first.CameraID, encode(first))).Sequence
	if jpeg, err := s.Snapshot(t.Context(), id); !errors.Is(err, ErrNoSnapshot) {
		t.Errorf("got %s, %v", jpeg, err)
	}

	check(t, s.RemoveCamera(t.Context(), "door"))
	<-h.done
	stop()
	if _, revision, _ := s.readLedger(t.Context(), first.CameraID); storedIn(t, s, snapshotsStream)+storedIn(t, s, eventsStream)+revision != 0 {
		t.Error("a removed camera's snapshots, events or counts are still stored")
	}
}

func TestEventsThatALostWorkerCountedAreArchivedOnce(t *testing.T) {
	t.Parallel()
	s := open(t, Options{Data: t.TempDir(), Retention: small})
	addWithGate(t, s, "door")
	id := must(s.Camera("door")).ID
	l := ledger{Batch: "lost", State: zones.State{Zones: map[string]zones.ZoneState{"gate": {Entered: 2, Occupants: []zones.Occupant{{ID: 1}, {ID: 2}}}}}}
	for object := range 2 {
		l.Pending = append(l.Pending, alert.Alert{Zone: "gate", Event: command.Event{Type: command.Entered, ID: object + 1}})
	}
	must(s.objects.Put(t.Context(), countsPrefix+id, encode(l)))
	stream := must(s.js.Stream(t.Context(), eventsStream)).CachedInfo().Config
	stream.Duplicates = 100 * time.Millisecond // as if it was lost long ago
	must(s.js.UpdateStream(t.Context(), stream))
	must(s.js.Publish(t.Context(), eventsPrefix+id, encode(l.Pending[0]), jetstream.WithMsgID(l.messageID(0))))
	time.Sleep(3 * stream.Duplicates)
	runs, _ := stage(t, s)
	show(<-runs, 1, 2, 3)
	awaitStory(t, s, "door", "entered 1, entered 2, entered 3")
	wantCounts(t, s, "door", "entered:3 left:0 occupancy:3")
}

func TestAnEventWhoseAnswerWasLostInALongOutageIsArchivedOnce(t *testing.T) {
	t.Parallel()
	s := open(t, Options{Data: t.TempDir(), Retention: small})
	runs, _ := stage(t, s)
	addWithGate(t, s, "door")
	h := <-runs
	stream := must(s.js.Stream(t.Context(), eventsStream)).CachedInfo().Config
	stream.NoAck, stream.Duplicates = true, 100*time.Millisecond
	must(s.js.UpdateStream(t.Context(), stream))
	hasty := keeper{Site: &Site{link: s.link, store: s.store, timing: brief, log: s.log}, holder: h.keeper.holder, lenience: h.keeper.lenience}
	c := &clerk{Handle: newHandle(&hasty, h.key, s.view.now().cameras[h.key].value, h.tenure.Load())}
	c.entry = &entry{ledger: ledger{Batch: "unanswered", Pending: []alert.Alert{{Zone: "gate", Event: command.Event{Type: command.Entered, ID: 1}}}}}
	await(t, "the entry to be done", func() bool { return c.store() == nil || storedIn(t, s, eventsStream) > 1 })
	if n := storedIn(t, s, eventsStream); n != 1 {
		t.Errorf("%d events are stored", n)
	}
}

func TestEventsWaitForNATSAndACutOffWorkerCountsNothingTwice(t *testing.T) {
	t.Parallel()
	nats := serve(t, new(server.Options))
	front, cable := open(t, Options{NATS: nats.ClientURL(), Retention: small, timing: brief}), lay(t, nats)
	firstRuns, _ := stage(t, open(t, Options{NATS: cable.url, timing: brief}))
	addWithGate(t, front, "door")
	first := <-firstRuns
	await(t, "the camera to run", func() bool { return must(front.Camera("door")).State == Running })
	plug := cable.pull(t)
	show(first, 1)
	await(t, "the lease to run out", func() bool { return must(front.Camera("door")).State == Unassigned })
	plug()
	awaitStory(t, front, "door", "entered 1")

	plug = cable.pull(t)
	show(first, 1, 2) // which is lost with the worker
	secondRuns, _ := stage(t, open(t, Options{NATS: nats.ClientURL(), timing: brief}))
	second := <-secondRuns
	show(second, 1, 2)
	plug()
	<-first.done
	show(second, 2)
	awaitStory(t, front, "door", "entered 1, entered 2, left 1")
	wantCounts(t, front, "door", "entered:2 left:1 occupancy:1")
}

func TestALongArchiveIsListedInPagesAndFollowedWithNoGap(t *testing.T) {
	t.Parallel()
	s := open(t, Options{NATS: serve(t, new(server.Options)).ClientURL(), Retention: small})
	addWithGate(t, s, "door")
	addWithGate(t, s, "yard")
	const total = 1500
	begun := time.Now().Add(-time.Hour)
	var ids []uint64
	for i := range total {
		a := alert.Alert{Time: begun.Add(time.Duration(i) * time.Second), Zone: fmt.Sprint(i % 500), Event: command.Event{Type: command.Left, ID: i}}
		ids = append(ids, must(s.js.Publish(t.Context(), eventsPrefix+must(s.Camera([]string{"door", "yard", "yard"}[i%3])).ID, encode(a))).Sequence)
	}
	for name, c := range map[string]struct {
		filter alert.Filter
		passes func(i int) bool
	}{
		"all":    {alert.Filter{}, func(int) bool { return true }},
		"camera": {alert.Filter{Camera: "door"}, func(i int) bool { return i%3 == 0 }},
		"rare":   {alert.Filter{Zone: "0"}, func(i int) bool { return i%500 == 0 }},
		"time":   {alert.Filter{Since: begun.Add(time.Second), Until: begun.Add(301 * time.Second)}, func(i int) bool { return i >= 1 && i <= 300 }},
	} {
		var want, listed, followed []uint64
		for i, id := range ids {
			if c.passes(i) {
				want = append(want, id)
			}
		}
		for before, more := uint64(0), true; more; {
			page := must(s.Alerts(t.Context(), c.filter, before, 300))
			for _, a := range page.Alerts {
				listed, before = append(listed, a.ID), a.ID
			}
			more = page.More
		}
		err := s.FollowAlerts(t.Context(), c.filter, want[0], func(a alert.Alert) error {
			if followed = append(followed, a.ID); a.ID == want[len(want)-1] {
				return errGone
			}
			return nil
		})
		if slices.Reverse(listed); !slices.Equal(listed, want) || !slices.Equal(followed, want[1:]) {
			t.Errorf("%s: %d are listed and %d follow the first, of %d: %v", name, len(listed), len(followed), len(want), err)
		}
	}
}

func TestRetentionIsKeptUntilItIsSetAgain(t *testing.T) {
	t.Parallel()
	url := serve(t, new(server.Options)).ClientURL()
	addWithGate(t, open(t, Options{NATS: url, Retention: small}), "door")
	open(t, Options{NATS: url, Retention: Retention{Age: time.Minute}})
	s := open(t, Options{NATS: url})
	for name, size := range map[string]int64{eventsStream: 1 << 20, snapshotsStream: 15 << 20} {
		if c := must(s.js.Stream(t.Context(), name)).CachedInfo().Config; c.MaxAge != time.Minute || c.MaxBytes != size {
			t.Errorf("%s keeps %d bytes for %v", name, c.MaxBytes, c.MaxAge)
		}
	}
}

func TestAnAccountWithNoRoomForEventsRefusesOnlyZones(t *testing.T) {
	t.Parallel()
	for why, limits := range map[string]server.JetStreamAccountLimits{
		"maximum number of streams": {MaxStreams: 3, MaxStore: -1}, "insufficient storage": {MaxStreams: -1, MaxStore: 100 << 20},
	} {
		nats := serve(t, new(server.Options))
		check(t, nats.GlobalAccount().UpdateJetStreamLimits(map[string]server.JetStreamAccountLimits{"": limits}))
		s := open(t, Options{NATS: nats.ClientURL()})
		add(t, s, "door")
		err := s.UpdateCamera(t.Context(), "door", withGate)
		if !errors.Is(err, ErrNoRoom) || errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), why) || !must(s.Camera("door")).Layout.Empty() {
			t.Errorf("want %s, got %v", why, err)
		}
		if limits.MaxStore > 0 { // which the error's advice mends
			check(t, open(t, Options{NATS: nats.ClientURL(), Retention: small}).UpdateCamera(t.Context(), "door", withGate))
		}
	}
}

func TestOneProcessAtATimeSendsToAReceiver(t *testing.T) {
	t.Parallel()
	nats := serve(t, new(server.Options))
	front, cable := open(t, Options{NATS: nats.ClientURL(), Retention: small, timing: brief}), lay(t, nats)
	runs, _ := stage(t, front)
	addWithGate(t, front, "door")
	h := <-runs
	show(h, 1) // before there is a receiver
	awaitStory(t, front, "door", "entered 1")

	var mu sync.Mutex
	var got string
	sender := func(name, url string) (stop func()) {
		r := must(open(t, Options{NATS: url, timing: brief}).Receiver(t.Context(), "hook"))
		ctx, cancel := context.WithCancel(t.Context())
		var serving sync.WaitGroup
		serving.Go(func() {
			r.Serve(ctx, func(ctx context.Context) {
				_ = r.Each(ctx, func(_ context.Context, a alert.Alert) error {
					mu.Lock()
					defer mu.Unlock()
					got += fmt.Sprint(name, a.Event.ID)
					return nil
				})
			})
		})
		t.Cleanup(serving.Wait)
		return func() { cancel(); serving.Wait() }
	}
	sent := func(want string) {
		t.Helper()
		await(t, want, func() bool {
			latest := must(front.LatestAlert(t.Context()))
			return string(must(front.objects.Get(t.Context(), sentPrefix+keyOf("hook"))).Value()) == fmt.Sprint(latest)
		})
		mu.Lock()
		defer mu.Unlock()
		if !strings.HasSuffix(got, want) || strings.Count(got, want[1:]) != 1 || strings.Contains(got, "1") {
			t.Fatalf("sent %s, which should end in the only %s", got, want)
		}
	}
	sender("a", cable.url)
	show(h, 1, 2)
	awaitStory(t, front, "door", "entered 1, entered 2")
	sent("a2")
	stop := sender("b", nats.ClientURL())
	plug := cable.pull(t)
	show(h, 1, 2, 3)
	awaitStory(t, front, "door", "entered 1, entered 2, entered 3")
	sent("b3")
	plug()
	stop()
	show(h, 1, 2, 3, 4)
	awaitStory(t, front, "door", "entered 1, entered 2, entered 3, entered 4")
	if sent("a4"); got != "a2b3a4" {
		t.Errorf("sent %s", got)
	}
}
