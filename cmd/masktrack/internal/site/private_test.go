package site

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

func makePrivate(c *Camera) { c.Private = true }

func TestAPrivateCameraShutsOlderProgramsOut(t *testing.T) {
	t.Parallel()
	s := open(t, Options{Data: t.TempDir()})
	storedFormat := func() string { return string(must(s.site.Get(t.Context(), formatKey)).Value()) }
	add(t, s, "door")
	must(s.leases.Put(t.Context(), leasePrefix+"old", []byte(`{"name":"rack-1","url":"","capacity":0}`)))
	if err := s.UpdateCamera(t.Context(), "door", makePrivate); !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), `"rack-1" is too old`) {
		t.Errorf("beside a worker of format 1: %v", err)
	}
	if storedFormat() != "1" || must(s.Camera("door")).Private {
		t.Errorf("with no private camera, the format is %s", storedFormat())
	}
	check(t, s.endLease(t.Context(), "old"))
	yard := camera("yard")
	yard.Private = true
	check(t, s.AddCamera(t.Context(), yard))
	if storedFormat() != "2" || !must(s.Camera("yard")).Private {
		t.Errorf("with a private camera, the format is %s", storedFormat())
	}
}

func TestHidingIsAwaitedUntilTheWorkerConfirmsIt(t *testing.T) {
	t.Parallel()
	s := open(t, Options{Data: t.TempDir()})
	runs := make(chan *Handle, 2)
	start(t, s, Worker{}, func(ctx context.Context, h *Handle) {
		runs <- h
		<-ctx.Done()
	})
	add(t, s, "door")
	<-runs
	check(t, s.UpdateCamera(t.Context(), "door", makePrivate))
	h := <-runs // it is run anew
	hasty, cancel := context.WithTimeout(t.Context(), s.tick)
	defer cancel()
	if err := s.AwaitHiding(hasty, "door"); !errors.Is(err, context.DeadlineExceeded) || !h.Camera().Private {
		t.Errorf("before the worker has said so: %v", err)
	}
	h.SetStatus(Status{State: Connecting, Hiding: true})
	check(t, s.AwaitHiding(t.Context(), "door"))
}

func TestAWorkerThatIsCutOffMayShowNothingByTheTimeACameraIsPrivate(t *testing.T) {
	t.Parallel()
	nats := serve(t, new(server.Options))
	line, front := lay(t, nats), open(t, Options{NATS: nats.ClientURL(), timing: brief})
	add(t, front, "door")
	check(t, front.makeStrict(t.Context()))
	w := work(t, open(t, Options{NATS: line.url, timing: brief}), Worker{})
	await(t, "the camera to be shown", func() bool { return w.handle(t, "door").MayShow() == nil })
	h, plug := w.handle(t, "door"), line.pull(t)
	check(t, front.UpdateCamera(t.Context(), "door", makePrivate))
	check(t, front.AwaitHiding(t.Context(), "door"))
	if err := h.MayShow(); !errors.Is(err, errCutOff) || h.Camera().Private {
		t.Errorf("once that is confirmed, the worker has %v for %+v", err, h.Camera())
	}
	plug()
	await(t, "it to hear", func() bool {
		if h.MayShow() == nil {
			t.Fatal("it may show the camera on its way back")
		}
		return w.handle(t, "door").Camera().Private
	})
}

// cutOff returns a camera of a lenient worker that has lost its lease.
func cutOff(t *testing.T, usual timing) (front *Site, h *Handle, plug func()) {
	nats := serve(t, new(server.Options))
	line, front := lay(t, nats), open(t, Options{NATS: nats.ClientURL(), timing: usual})
	add(t, front, "door")
	h = work(t, open(t, Options{NATS: line.url, timing: usual}), Worker{Name: "rack-1"}).handle(t, "door")
	await(t, "its notice", func() bool { return h.keeper.lenience.holds(h.keeper.view.now()) })
	plug = line.pull(t)
	await(t, "its lease to end", func() bool { _, held := h.held(); return !held })
	return front, h, plug
}

func TestASiteWithNoPrivateCameraKeepsItsPicturesAndGetsNoneBehindAWorkersBack(t *testing.T) {
	t.Parallel()
	front, h, plug := cutOff(t, brief)
	err := front.UpdateCamera(t.Context(), "door", makePrivate)
	if !errors.Is(err, ErrNotYet) || !strings.Contains(err.Error(), `"rack-1"`) || must(front.Camera("door")).Private {
		t.Errorf("making it private: %v", err)
	}
	check(t, h.MayShow())
	plug()
	await(t, "it to take its notice back", func() bool { return len(front.view.now().notices) == 0 })
	if h.keeper.lenience.holds(new(snapshot)) {
		t.Error("it is still lenient")
	}
	check(t, front.makeStrict(t.Context()))
}

func TestALostWorkerHidesItsCamerasBeforeItsNoticeLapses(t *testing.T) {
	t.Parallel()
	short := brief
	short.grace = 5 * time.Second
	front, h, _ := cutOff(t, short)
	await(t, "the camera to be private", func() bool { return front.UpdateCamera(t.Context(), "door", makePrivate) == nil })
	if err := h.MayShow(); !errors.Is(err, errCutOff) {
		t.Errorf("the worker has %v", err)
	}
}

func TestAWorkerThatStopsLeavesNoNotice(t *testing.T) {
	t.Parallel()
	s := open(t, Options{NATS: serve(t, new(server.Options)).ClientURL()})
	w := work(t, s, Worker{})
	await(t, "its notice", func() bool { return len(s.view.now().notices) == 1 })
	w.stop()
	if check(t, s.refresh(t.Context())); len(s.view.now().notices) != 0 {
		t.Error("it has left one")
	}
}
