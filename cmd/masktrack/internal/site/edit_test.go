package site

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
)

func rename(t *testing.T, s *Site, from, to string) error {
	return s.UpdateCamera(t.Context(), from, func(c *Camera) { c.Name = to })
}

func TestARenamedCameraKeepsItsObjectsOnAnyWorker(t *testing.T) {
	t.Parallel()
	o := Options{NATS: serve(t, new(server.Options)).ClientURL()}
	front := open(t, o)
	first := work(t, open(t, o), Worker{})
	add(t, front, "door", "yard")
	seed(t, front, "door", "van", 10)
	seed(t, front, "yard", "dog", 20)
	id := must(front.Camera("door")).ID
	if err := rename(t, front, "door", "yard"); !errors.Is(err, ErrExists) {
		t.Errorf("to a name that is taken: %v", err)
	}
	has := func(camera, object string) result {
		t.Helper()
		r := nextResult(t, front, camera, func(r result) bool { return hasObjects(r) && r.Objects[0].Name == object })
		if r.Camera != camera || r.Objects[0].ID != 1 {
			t.Errorf("%s has %+v", camera, r)
		}
		return r
	}

	check(t, rename(t, front, "door", "gate"))
	before := has("gate", "van")
	if _, err := front.Camera("door"); !errors.Is(err, ErrNoCamera) || must(front.Camera("gate")).ID != id {
		t.Errorf("the cameras are %v", front.Cameras())
	}
	if n := seed(t, front, "gate", "bike", 30); n != 2 {
		t.Errorf("under its new name it gave id %d", n)
	}

	// With no worker, nothing but the one write is done: as if the server had died right after it.
	first.stop()
	check(t, rename(t, front, "gate", "porch"))
	check(t, rename(t, front, "yard", "gate"))
	add(t, front, "door")
	work(t, open(t, o), Worker{})
	has("porch", "van")
	nextResult(t, front, "porch", func(r result) bool { return len(r.Objects) == 2 })
	if r := has("gate", "dog"); r.epoch <= before.epoch {
		t.Errorf("a reader of that name, who has seen epoch %d, would drop epoch %d", before.epoch, r.epoch)
	}
	if r := nextResult(t, front, "door", func(result) bool { return true }); hasObjects(r) {
		t.Errorf("a new camera under the old name has %+v", r.Objects)
	}
}

func TestANameGoesToOneCamera(t *testing.T) {
	t.Parallel()
	o := Options{NATS: serve(t, new(server.Options)).ClientURL()}
	a, b, c := open(t, o), open(t, o), open(t, o)
	for round := range 10 {
		name := fmt.Sprint(round)
		add(t, a, name+"a", name+"b")
		var errs [3]error
		var writers sync.WaitGroup
		writers.Go(func() { errs[0] = rename(t, a, name+"a", name) })
		writers.Go(func() { errs[1] = rename(t, b, name+"b", name) })
		writers.Go(func() { errs[2] = c.AddCamera(t.Context(), camera(name)) })
		writers.Wait()
		if text := fmt.Sprint(errs); strings.Count(text, ErrExists.Error()) != 2 || strings.Count(text, "<nil>") != 1 {
			t.Fatalf("in round %d: %s", round, text)
		}
	}
}

func TestARenameShutsOlderProgramsOut(t *testing.T) {
	t.Parallel()
	s := open(t, Options{Data: t.TempDir()})
	add(t, s, "door")
	must(s.leases.Put(t.Context(), leasePrefix+"old", []byte(`{"name":"rack-1","format":2}`)))
	if err := rename(t, s, "door", "gate"); !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), `"rack-1" is too old to rename`) {
		t.Errorf("beside a worker of format 2: %v", err)
	}
	check(t, s.endLease(t.Context(), "old"))
	check(t, rename(t, s, "door", "gate"))
	check(t, s.UpdateCamera(t.Context(), "gate", func(c *Camera) { c.Name, c.Private = "door", true }))
	if stored := must(s.site.Get(t.Context(), formatKey)).Value(); string(stored) != "3" {
		t.Errorf("the format is %s", stored)
	}
}

func TestACameraCanBeAddedAfterACompaction(t *testing.T) {
	t.Parallel()
	o := Options{NATS: serve(t, new(server.Options)).ClientURL()}
	s := open(t, o)
	add(t, s, "door")
	check(t, s.RemoveCamera(t.Context(), "door"))
	check(t, s.site.PurgeDeletes(t.Context(), jetstream.DeleteMarkersOlderThan(-1)))
	add(t, open(t, o), "yard")
}
