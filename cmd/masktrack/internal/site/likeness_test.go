package site

import (
	"errors"
	"image"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"masktrack/engine/command"
)

func TestALikenessIsKeptForAsLongAsItsObject(t *testing.T) {
	t.Parallel()
	s := open(t, Options{Data: t.TempDir()})
	w := work(t, s, Worker{})
	add(t, s, "door")
	events := subscribe(t, s, "door", Events)
	for _, name := range []string{"van", "gone", "changed"} {
		id := seed(t, s, "door", name, 10)
		w.handle(t, "door").Event(command.Event{Type: command.Learned, ID: id, Likeness: []byte(name)})
	}
	must(s.Command(t.Context(), command.Command{Op: command.Drop, Camera: "door", Name: "gone"}))
	must(s.Command(t.Context(), command.Command{Op: command.Seed, Camera: "door", Name: "changed", ID: 3, Mask: new(square(20).RLE(64, 48))}))
	w.stop()
	for len(events) > 0 {
		var e command.Event
		if check(t, e.UnmarshalJSON((<-events).Line)); e.Type == command.Learned {
			t.Error("a likeness is published")
		}
	}

	w = work(t, s, Worker{})
	seeds := w.handle(t, "door").Saved().Commands("door", image.Point{})[1:]
	if len(seeds) != 2 || !seeds[0].Restored || string(seeds[0].Likeness) != "van" || seeds[1].Likeness != nil {
		t.Errorf("the next worker has %+v", seeds)
	}
	w.stop()
	id := must(s.Camera("door")).ID
	stored := func(object int) bool {
		_, err := s.objects.Get(t.Context(), likenessKey(id, object))
		return !errors.Is(err, jetstream.ErrKeyNotFound)
	}
	if !stored(1) || stored(2) {
		t.Errorf("the van's is stored: %t, and the dropped one's: %t", stored(1), stored(2))
	}
	if check(t, s.RemoveCamera(t.Context(), "door")); stored(1) {
		t.Error("it outlasts its camera")
	}
}
