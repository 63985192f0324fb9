package site

import (
	"context"
	"encoding/json"
	"errors"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"masktrack/engine/command"
	"masktrack/engine/mask"
)

func TestARestartLosesNothing(t *testing.T) {
	t.Parallel()
	dir, crashed := t.TempDir(), t.TempDir()
	s := open(t, Options{Data: dir})
	w := work(t, s, Worker{})
	names := []string{"cam 2", "cam 10", "*.>", "門 ../x"}
	add(t, s, names...)
	for i, name := range names {
		seed(t, s, name, "van", i)
		seed(t, s, name, "gone", 20)
		must(s.Command(t.Context(), command.Command{Op: command.Drop, Camera: name, Name: "gone"}))
	}
	if _, err := Open(t.Context(), Options{Data: dir}); err == nil || !strings.Contains(err.Error(), "another masktrack serve") {
		t.Errorf("a second process: %v", err)
	}
	check(t, filepath.WalkDir(filepath.Join(dir, "site"), func(path string, d fs.DirEntry, err error) error {
		if info, statErr := os.Stat(path); statErr == nil && info.Mode()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return nil
	}))
	await(t, "a copy, as a crash would leave it", func() bool {
		return os.RemoveAll(crashed) == nil && os.CopyFS(crashed, os.DirFS(dir)) == nil
	})
	w.stop()
	s.Close()
	for _, folder := range []string{"site/jetstream", "site/jetstream/$G/streams"} { // as a backup may come back
		check(t, os.WriteFile(filepath.Join(dir, folder, ".DS_Store"), nil, 0o600))
	}

	for _, dir := range []string{dir, crashed} {
		s := open(t, Options{Data: dir})
		work(t, s, Worker{})
		for i, name := range names {
			r := nextResult(t, s, name, hasObjects)
			if o := r.Objects[0]; len(r.Objects) != 1 || o.ID != 1 || o.Name != "van" || !reflect.DeepEqual(o.Mask, square(i)) {
				t.Errorf("%s has %+v", name, r.Objects)
			}
			if id := seed(t, s, name, "new", 30); id != 3 {
				t.Errorf("%s gave id %d, want 3", name, id)
			}
		}
		if list := s.Cameras(); list[1].Name != "cam 2" || !list[1].Address.Equal(camera("").Address) {
			t.Errorf("cameras: %+v", list)
		}
	}
}

func TestFormat1OpensWhole(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var buckets map[string]map[string]json.RawMessage
	check(t, json.Unmarshal(must(os.ReadFile("testdata/format1.json")), &buckets))
	s := open(t, Options{Data: dir})
	for bucket, records := range buckets {
		for key, value := range records {
			must(must(s.js.KeyValue(t.Context(), bucket)).Put(t.Context(), key, value))
		}
	}
	s.Close()

	s = open(t, Options{Data: dir})
	lines := make(chan string, 2)
	stop := start(t, s, Worker{}, func(ctx context.Context, h *Handle) {
		c := h.Camera()
		epoch, _ := h.held()
		lines <- string(must(json.Marshal([]any{c.Address.Reveal(), c.Settings, epoch, h.Saved().Commands(c.Name, image.Point{})})))
		<-ctx.Done()
	})
	got := slices.Sorted(slices.Values([]string{<-lines, <-lines}))
	want := []string{
		`["rtsp://admin:hunter2@door.example/live",{"follow":"person, van","max_rate":2.5,"priority":3},8,[` +
			`{"op":"reserve","camera":"door","id":41},` +
			`{"op":"seed","camera":"door","name":"courier","mask":{"size":[4,6],"counts":"9220003"},"id":3},` +
			`{"op":"seed","camera":"door","name":"van-37","box":[0.25,0,0.5,1],"units":"normalized","id":37,"class":"van","followed":true},` +
			`{"op":"seed","camera":"door","name":"just clicked","points":[[0.5,0.25],[0.75,0]],"labels":[1,0],"units":"normalized","id":40}]]`,
		`["rtsps://yard.example:322/1",{"follow":"","max_rate":0,"priority":1},3,[{"op":"reserve","camera":"yard *.\u003e","id":5}]]`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	stop()

	must(s.site.Put(t.Context(), formatKey, []byte("4")))
	s.Close()
	if _, err := Open(t.Context(), Options{Data: dir}); err == nil || !strings.Contains(err.Error(), "format 4, but this masktrack reads only up to 3") {
		t.Errorf("a newer format: %v", err)
	}
}

func TestCamerasChangeAndGo(t *testing.T) {
	t.Parallel()
	s := open(t, Options{Data: t.TempDir()})
	w := work(t, s, Worker{})
	add(t, s, "door")
	seed(t, s, "door", "van", 10)
	h := w.handle(t, "door")
	for want, errs := range map[error][]error{
		ErrExists: {s.AddCamera(t.Context(), camera("door"))},
		ErrInvalid: {
			s.AddCamera(t.Context(), camera(" ")), s.AddCamera(t.Context(), camera("a\nb")), s.AddCamera(t.Context(), Camera{Name: "a"}),
			s.AddCamera(t.Context(), camera("..")), s.AddCamera(t.Context(), camera("rtsp://camera.example/live")),
			s.AddCamera(t.Context(), camera(strings.Repeat("a", MaxNameBytes+1))), s.Work(t.Context(), Worker{Capacity: -1}, nil),
			s.UpdateCamera(t.Context(), "door", func(c *Camera) { c.Name = "" }),
			s.UpdateCamera(t.Context(), "door", func(c *Camera) { c.Priority = 101 }),
		},
		ErrNoCamera: {s.RemoveCamera(t.Context(), "gate"), s.UpdateCamera(t.Context(), "gate", nil)},
	} {
		for i, err := range errs {
			if !errors.Is(err, want) {
				t.Errorf("case %d of %q: %v", i, want, err)
			}
		}
	}

	check(t, s.UpdateCamera(t.Context(), "door", func(c *Camera) { c.Follow = "person" }))
	<-h.Changed()
	if runs, _ := w.counts(); runs != 1 || h.Camera().Follow != "person" {
		t.Errorf("%d runs, with %+v", runs, h.Camera())
	}
	check(t, s.UpdateCamera(t.Context(), "door", func(c *Camera) { c.Address = must(ParseAddress("rtsp://new.example")) }))
	await(t, "a new run", func() bool { runs, _ := w.counts(); return runs == 2 })
	nextResult(t, s, "door", hasObjects)

	check(t, s.RemoveCamera(t.Context(), "door"))
	if list := s.Cameras(); len(list) != 0 {
		t.Errorf("still there: %v", list)
	}
	add(t, s, "door")
	nextResult(t, s, "door", func(r result) bool { return r.epoch > 1 && !hasObjects(r) })
	if id := seed(t, s, "door", "new", 10); id != 2 {
		t.Errorf("the same name gave id %d, want 2", id)
	}
}

func TestADamagedRecordCostsACameraNoObject(t *testing.T) {
	t.Parallel()
	s := open(t, Options{Data: t.TempDir()})
	w := work(t, s, Worker{})
	add(t, s, "door")
	seed(t, s, "door", "van", 10)
	h, key := w.handle(t, "door"), cameraPrefix+keyOf("door")
	whole := must(s.site.Get(t.Context(), key)).Value()
	must(s.site.Put(t.Context(), key, whole[:len(whole)/2]))
	<-h.done
	must(s.site.Put(t.Context(), key, whole))
	if saved := w.handle(t, "door").Saved(); len(saved.Objects) != 1 {
		t.Errorf("saved %s", encode(saved))
	}
}

func TestOnlyGoodMasksOfLiveObjectsAreRemembered(t *testing.T) {
	var m memory
	m.restore(Saved{LastID: 2, Objects: []Object{{ID: 1, Name: "unrestored", Mask: new(square(0).RLE(64, 48))}}})
	see := func(objects ...mask.Object) { m.see(mask.Frame{Width: 64, Height: 48, Objects: objects}, true) }
	object := func(id, x int, quality float32) mask.Object {
		return mask.Object{ID: id, Name: string(rune('a' + id)), Class: "van", Quality: quality, Mask: square(x)}
	}
	m.obeyed(command.Command{Op: command.Seed}, command.Event{OK: true, ID: 4, Name: "e"})
	see(object(3, 10, 0.9), object(4, 10, 0.2), object(5, 10, 1))
	m.hear(command.Event{Type: command.Dropped, ID: 5})
	see(object(3, 11, 0.2), object(4, 11, 0.2), object(5, 11, 1)) // a frame that was on its way
	see(mask.Object{ID: 3, Name: "renamed while hidden", Class: "van"}, mask.Object{ID: 6})
	see()
	want := Saved{LastID: 6, Objects: []Object{
		{ID: 1, Name: "unrestored", Mask: new(square(0).RLE(64, 48))},
		{ID: 3, Name: "renamed while hidden", Class: "van", Followed: true, Mask: new(square(10).RLE(64, 48))},
		{ID: 4, Name: "e", Class: "van", Mask: new(square(11).RLE(64, 48))},
	}}
	if got := m.saved(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %s\nwant %s", encode(got), encode(want))
	}
	if box := must(want.Commands("door", image.Pt(128, 96))[2].Mask.Mask()).Box; box != image.Rect(20, 4, 28, 12) {
		t.Errorf("at twice the size, the box is %v", box)
	}

	if m.obeyed(command.Command{Op: command.Drop, Frame: new(int64(0))}, command.Event{}) || m.count() != 3 {
		t.Errorf("a drop that was refused for its frame has left %s", encode(m.saved()))
	}
	if !m.obeyed(command.Command{Op: command.Drop, Name: "unrestored"}, command.Event{}) {
		t.Error("the drop of an object that was only stored is refused")
	}
	m.obeyed(command.Command{Op: command.Seed, ID: 5}, command.Event{OK: true, ID: 5})
	see(object(5, 12, 1))
	if got := m.saved().Objects; len(got) != 3 || got[0].ID != 3 || got[2].ID != 5 {
		t.Errorf("after a drop, and a seed with a dropped id: %s", encode(got))
	}
	m.obeyed(command.Command{Op: command.Rename, To: "ours"}, command.Event{OK: true, ID: 3})
	if got := m.saved().Objects[0]; got.Name != "ours" || got.Followed {
		t.Errorf("a followed object that has been named would be let go after a restart: %s", encode(got))
	}
}

// On a busy machine results are late or stale, and a camera may stop right after a click.
func TestWhatAReplyConfirmsIsStoredThoughNoResultShowsIt(t *testing.T) {
	t.Parallel()
	s, handles := open(t, Options{Data: t.TempDir()}), make(chan *Handle, 1)
	start(t, s, Worker{}, idle(handles))
	add(t, s, "door")
	h, rle := <-handles, square(0).RLE(64, 48)
	h.Result(mask.Frame{Width: 64, Height: 48, State: mask.Stale})
	for _, c := range []struct {
		line  string
		reply command.Event
	}{
		{`{"op":"seed","box":[-500,12,32,24],"points":[[16,18]],"labels":[0]}`, command.Event{ID: 1, Name: "a"}},
		{`{"op":"rename","name":"a","to":"courier"}`, command.Event{ID: 1, Name: "courier"}},
		{`{"op":"seed","name":"a","points":[[0.5,0.5]],"units":"normalized"}`, command.Event{ID: 2, Name: "a"}},
		{`{"op":"find","text":"van"}`, command.Event{Findings: &command.Findings{Objects: []command.Match{
			{ID: 3, Name: "van-3", New: true, Class: "van", Box: [4]int{0, 0, 16, 48}}, {ID: 1, Name: "courier"}, {New: true},
		}}}},
		{`{"op":"everything","track":1}`, command.Event{Findings: &command.Findings{Masks: []command.Finding{{ID: 4, Name: "b", Mask: rle}}}}},
		{`{"op":"everything"}`, command.Event{Findings: &command.Findings{Masks: []command.Finding{{Mask: rle}}}}},
		{`{"op":"drop"}`, command.Event{}},
	} {
		go func() {
			if asked := <-h.Commands(); asked.Op == command.Drop {
				h.Result(mask.Frame{Width: 64, Height: 48, Objects: []mask.Object{{ID: 1, Name: "a"}}}) // which was on its way
				h.Refuse(asked, errors.New("no picture"))
			} else {
				c.reply.Type, c.reply.OK, c.reply.Request = command.Reply, true, asked.Request
				h.Event(c.reply)
			}
		}()
		must(s.Command(t.Context(), must(command.Parse([]byte(c.line)))))
	}
	var stored objectsRecord
	check(t, json.Unmarshal(must(s.objects.Get(t.Context(), h.key)).Value(), &stored))
	const want = `[{"op":"reserve","id":4},` +
		`{"op":"seed","name":"courier","box":[0,0.25,0.5,0.5],"points":[[0.25,0.375]],"labels":[0],"units":"normalized","id":1},` +
		`{"op":"seed","name":"a","points":[[0.5,0.5]],"labels":[1],"units":"normalized","id":2},` +
		`{"op":"seed","name":"van-3","box":[0,0,0.25,1],"units":"normalized","id":3,"class":"van"},`
	if got := stored.Commands("", image.Point{}); len(got) != 5 || !strings.HasPrefix(string(encode(got)), want) || !reflect.DeepEqual(*got[4].Mask, rle) {
		t.Errorf("got  %s\nwant %s and the mask", encode(got), want)
	}
}
