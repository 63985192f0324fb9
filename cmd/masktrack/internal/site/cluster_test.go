package site

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"masktrack/cmd/masktrack/internal/natstest"
	"masktrack/engine/command"
)

func TestCamerasAreSharedByCapacity(t *testing.T) {
	t.Parallel()
	o := Options{NATS: serve(t, new(server.Options)).ClientURL(), timing: hasty}
	front := open(t, o)
	small := work(t, open(t, o), Worker{Name: "small", URL: "http://small.example", Capacity: 2})
	add(t, front, "1", "2", "3")
	await(t, "the first worker to be full", func() bool { return len(front.Workers()) == 1 && front.Workers()[0].Cameras == 2 })
	waiting := slices.DeleteFunc(front.Cameras(), func(c CameraInfo) bool { return c.Worker != nil })
	if len(waiting) != 1 || waiting[0].State != Unassigned {
		t.Fatalf("waiting: %+v", waiting)
	}
	if _, err := front.Command(t.Context(), command.Command{Op: command.Drop, Camera: waiting[0].Name}); !errors.Is(err, ErrUnassigned) {
		t.Errorf("a command for a camera with no worker: %v", err)
	}

	// A new machine takes what waits, and then its share of the rest.
	large := work(t, open(t, o), Worker{Name: "large", Capacity: 6})
	await(t, "a camera to move", func() bool { return small.load() == 1 && large.load() == 2 })
	if got, want := front.Workers()[1].Worker, (Worker{Name: "small", URL: "http://small.example", Capacity: 2, Format: format}); got != want {
		t.Errorf("advertised %+v", got)
	}
}

func TestPlansSettle(t *testing.T) {
	for _, c := range []struct {
		capacities, want []int
		cameras          int
	}{
		{[]int{0, 0, 0}, []int{4, 3, 3}, 10},
		{[]int{10, 30}, []int{5, 15}, 20},
		{[]int{1, 2}, []int{1, 2}, 5},
		{[]int{8, 8}, []int{1, 0}, 1},
	} {
		n := &snapshot{cameras: map[string]stored[cameraRecord]{}, claims: map[string]stored[claim]{}, workers: map[string]member{}, at: time.Now()}
		for i := range c.cameras {
			n.cameras[fmt.Sprint(i)] = stored[cameraRecord]{}
		}
		var got []int
		for i, capacity := range c.capacities { // they join one at a time
			n.workers[fmt.Sprint(i)] = member{Worker: Worker{Capacity: capacity}}
			for range 2 * c.cameras {
				for lease := range n.workers {
					for _, key := range n.due(lease) {
						n.claims[key] = stored[claim]{value: claim{Lease: lease}}
					}
					for key := range n.claims {
						if n.holder(key) == lease && n.overloaded(lease, 0) {
							delete(n.claims, key)
						}
					}
				}
			}
		}
		for i := range c.capacities {
			got = append(got, n.loads()[fmt.Sprint(i)])
		}
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(c.want))) {
			t.Errorf("%d cameras on %v: %v, want %v", c.cameras, c.capacities, got, c.want)
		}
	}
}

func TestACutOffWorkerIsFencedAndReplaced(t *testing.T) {
	t.Parallel()
	srv := serve(t, new(server.Options))
	cable, o := lay(t, srv), Options{NATS: srv.ClientURL(), timing: brief}
	front, first := open(t, o), work(t, open(t, Options{NATS: cable.url, timing: brief}), Worker{})
	add(t, front, "door")
	seed(t, front, "door", "van", 10)
	seed(t, front, "door", "gone", 20)
	must(front.Command(t.Context(), command.Command{Op: command.Drop, Name: "gone"}))
	before := nextResult(t, front, "door", hasObjects)
	old := first.handle(t, "door")
	second := work(t, open(t, o), Worker{})
	seen := subscribe(t, front, "")

	plug := cable.pull(t)
	unanswered := make(chan error, 1)
	go func() {
		_, err := front.Command(t.Context(), command.Command{Op: command.Everything})
		unanswered <- err
	}()
	second.handle(t, "door")
	if _, held := old.held(); held {
		t.Error("both workers hold the camera")
	}
	after := nextResult(t, front, "door", func(r result) bool { return r.epoch > before.epoch && hasObjects(r) })
	if !reflect.DeepEqual(after.Objects, before.Objects) {
		t.Errorf("objects %+v, want %+v", after.Objects, before.Objects)
	}
	if id := seed(t, front, "door", "new", 30); id != 3 {
		t.Errorf("the next id is %d, want 3", id)
	}

	// What was in the cable arrives now.
	plug()
	await(t, "the first worker to stop", func() bool { return first.load() == 0 })
	var epoch uint64
	for range len(seen) {
		m := <-seen
		if m.Epoch < epoch {
			t.Fatalf("a message of epoch %d came after %d", m.Epoch, epoch)
		}
		epoch = m.Epoch
	}
	if err := <-unanswered; !errors.Is(err, ErrUnassigned) {
		t.Errorf("a command to the lost worker: %v", err)
	}

	// Nothing of it has reached the store.
	second.stop()
	last := nextResult(t, front, "door", func(r result) bool { return r.epoch > after.epoch && len(r.Objects) == 2 })
	if o := last.Objects[1]; o.ID != 3 || o.Name != "new" {
		t.Errorf("after the next move: %+v", last.Objects)
	}
}

func TestALiveLeaseCannotBeProvedEnded(t *testing.T) {
	t.Parallel()
	s := open(t, Options{Data: t.TempDir(), timing: brief})
	l := &leaseholder{site: s}
	check(t, l.renew(t.Context()))
	lease := l.proof.Load().lease
	await(t, "the lease to end", func() bool { return s.proveEnded(t.Context(), lease) == nil })
	if age := time.Since(l.proof.Load().sent); l.current() != "" || age < brief.lease-50*time.Millisecond {
		t.Errorf("it ended after %v, and its holder has %q", age, l.current())
	}
	if check(t, l.renew(t.Context())); l.proof.Load().lease == lease {
		t.Error("an ended lease was renewed")
	}
}

// The rest of a fail-over is the machine's work, which BenchmarkClusterFailOver of the tool times.
func TestTheUsualWaitsLeaveTimeToFailOverInTenSeconds(t *testing.T) {
	s, err := Open(t.Context(), Options{Data: t.TempDir()})
	check(t, err)
	defer s.Close()
	lease := must(s.stream(t.Context(), leasesBucket)).CachedInfo().Config.MaxAge
	// The lease runs out, a poll shows that, and a worker that has only just joined gives the other time to return.
	if waits := lease + 2*s.tick + s.hold; lease == 0 || waits > 8*time.Second {
		t.Errorf("with leases of %v, a camera may wait %v for its next worker", lease, waits)
	}
}

func TestTrackingGoesOnThroughARestartOfNATS(t *testing.T) {
	t.Parallel()
	options := new(server.Options)
	srv := serve(t, options)
	o := Options{NATS: srv.ClientURL(), timing: brief}
	front := open(t, o)
	workers := []*fake{work(t, open(t, o), Worker{}), work(t, open(t, o), Worker{})}
	await(t, "both workers", func() bool { return len(front.Workers()) == 2 })
	add(t, front, "a", "b")
	seed(t, front, "a", "van", 10)
	seed(t, front, "b", "van", 10)
	before := nextResult(t, front, "a", hasObjects)
	var h *Handle
	for _, w := range workers {
		w.locked(func() {
			if w.running["a"] != nil {
				h = w.running["a"]
			}
		})
	}
	events := subscribe(t, front, "a", Events)

	srv.Shutdown()
	srv.WaitForShutdown()
	await(t, "the loss to show", func() bool { return errors.Is(front.Health(), ErrUnavailable) })
	if err := front.AddCamera(t.Context(), camera("c")); !errors.Is(err, ErrUnavailable) || len(front.Cameras()) != 2 {
		t.Errorf("with no NATS: %v, and cameras %v", err, front.Cameras())
	}
	h.Event(command.Event{Type: command.Hidden, Camera: "a", ID: 1})
	time.Sleep(brief.lease) // so that every lease runs out
	serve(t, options)

	after := nextResult(t, front, "a", func(r result) bool { return r.epoch > before.epoch })
	if after.Number <= before.Number || !reflect.DeepEqual(after.Objects, before.Objects) {
		t.Errorf("after %+v came %+v", before, after)
	}
	nextResult(t, front, "b", hasObjects)
	time.Sleep(brief.lease) // in which a camera would be taken, if it were to be
	runs0, _ := workers[0].counts()
	runs1, _ := workers[1].counts()
	if runs0+runs1 != 2 {
		t.Errorf("2 cameras were started %d times", runs0+runs1)
	}
	if len(events) > 0 { // the subscriber may have come back later than the worker
		if m := <-events; !strings.Contains(string(m.Line), "hidden") || len(events) > 0 {
			t.Errorf("events begin with %s, and %d follow", m.Line, len(events))
		}
	}
	if id := seed(t, front, "a", "new", 20); id != 2 {
		t.Errorf("the next id is %d", id)
	}
}

func TestWorkersCarryOnFromAnOlderStore(t *testing.T) {
	t.Parallel()
	options, backup := new(server.Options), t.TempDir()
	srv := serve(t, options)
	s := open(t, Options{NATS: srv.ClientURL(), timing: brief})
	w := work(t, s, Worker{})
	add(t, s, "door")
	seed(t, s, "door", "van", 10)
	w.stop()
	srv.Shutdown()
	srv.WaitForShutdown()
	check(t, os.CopyFS(backup, os.DirFS(options.StoreDir)))

	srv = serve(t, options)
	work(t, s, Worker{})
	before := nextResult(t, s, "door", func(r result) bool { return r.epoch > 1 && hasObjects(r) })
	add(t, s, "lost")
	nextResult(t, s, "lost", func(result) bool { return true })

	// The backup's revisions pass those that the worker knows before it polls.
	s.view.looking.Lock()
	look := sync.OnceFunc(s.view.looking.Unlock)
	defer look()
	srv.Shutdown()
	srv.WaitForShutdown()
	options.StoreDir = backup
	serve(t, options)
	add(t, open(t, Options{NATS: srv.ClientURL()}), "1", "2", "3", "4", "5", "6", "7", "8")
	look()

	await(t, "the backup's cameras", func() bool { _, err := s.Camera("lost"); return err != nil && len(s.Cameras()) == 9 })
	after := nextResult(t, s, "door", func(r result) bool { return r.epoch > before.epoch && hasObjects(r) })
	if !reflect.DeepEqual(after.Objects, before.Objects) {
		t.Errorf("objects %+v, want %+v", after.Objects, before.Objects)
	}
}

func TestAClusterKeepsThreeCopies(t *testing.T) {
	t.Parallel()
	var urls []string
	servers, routes := map[string]*server.Server{}, server.RoutesFromStr(strings.Join(natstest.Routes(t, 3), ","))
	for _, route := range routes {
		s := serve(t, &server.Options{
			ServerName: route.Port(), Routes: routes,
			Cluster: server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: must(strconv.Atoi(route.Port()))},
		})
		servers[s.Name()], urls = s, append(urls, s.ClientURL())
	}
	o := Options{NATS: strings.Join(urls, ","), timing: brief}
	front := open(t, o)
	first := work(t, open(t, o), Worker{})
	add(t, front, "door")
	seed(t, front, "door", "van", 10)
	before := nextResult(t, front, "door", hasObjects)
	for _, bucket := range []string{siteBucket, objectsBucket, leasesBucket} {
		if n := must(front.stream(t.Context(), bucket)).CachedInfo().Config.Replicas; n != 3 {
			t.Errorf("%s has %d replicas", bucket, n)
		}
	}
	if lease := first.handle(t, "door").keeper.holder.current(); lease != "" && front.proveEnded(t.Context(), lease) == nil {
		t.Error("a live lease was proved ended")
	}

	leader := servers[must(front.stream(t.Context(), leasesBucket)).CachedInfo().Cluster.Leader]
	second := open(t, o)
	leader.Shutdown()
	first.stop()
	work(t, second, Worker{})
	after := nextResult(t, front, "door", func(r result) bool { return r.epoch > before.epoch && hasObjects(r) })
	if !reflect.DeepEqual(after.Objects, before.Objects) {
		t.Errorf("objects %+v, want %+v", after.Objects, before.Objects)
	}
}

func TestAWorkerIsUnhealthyWhileItCanReadButNotWrite(t *testing.T) {
	t.Parallel()
	s := open(t, Options{NATS: serve(t, new(server.Options)).ClientURL(), timing: brief})
	work(t, s, Worker{})
	config := must(s.stream(t.Context(), leasesBucket)).CachedInfo().Config
	narrow := config
	narrow.MaxMsgSize = 1
	must(s.js.UpdateStream(t.Context(), narrow))
	await(t, "the fault to show", func() bool { return errors.Is(s.Health(), ErrUnavailable) })
	must(s.js.UpdateStream(t.Context(), config))
	await(t, "it to pass", func() bool { return s.Health() == nil && len(s.Workers()) == 1 })
}

func TestCredentialsAreUsedAndNeverQuoted(t *testing.T) {
	t.Parallel()
	host := strings.TrimPrefix(serve(t, &server.Options{Username: "site", Password: password}).ClientURL(), "nats://")
	add(t, open(t, Options{NATS: "nats://site:" + password + "@" + host}), "door")
	for address, want := range map[string]string{
		"nats://site:" + password + "x@" + host:  nats.ErrAuthorization.Error()[6:],
		"nats://site:" + password + "%@" + host:  "not a URL",
		"nats://site:1/" + password + "@" + host: "not a URL",
	} {
		_, err := Open(t.Context(), Options{NATS: address})
		if err == nil || !strings.Contains(strings.ToLower(err.Error()), strings.ToLower(want)) || strings.Contains(err.Error(), password) {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestAServerWithoutJetStreamIsNamed(t *testing.T) {
	t.Parallel()
	srv := serve(t, &server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, StoreDir: t.TempDir()})
	if _, err := Open(t.Context(), Options{NATS: srv.ClientURL()}); err == nil || !strings.Contains(strings.ToLower(err.Error()), "jetstream") {
		t.Error(err)
	}
}
