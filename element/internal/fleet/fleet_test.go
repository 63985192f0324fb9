package fleet

import (
	"fmt"
	"testing"

	"masktrack/engine"
	"masktrack/engine/enginetest"
)

func acquire(t *testing.T, c engine.Config) (l *Lease, release func()) {
	t.Helper()
	l, err := Acquire(c)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := l.Await(t.Context()); err != nil {
		t.Fatal(err)
	}
	return l, func() { l.Release()() }
}

func TestEnginesAreSharedWhenSettingsAgreeAndCloseWithTheirLastUser(t *testing.T) {
	c := engine.Config{Model: enginetest.Miniature(t), Device: "cpu", Threads: 1, Search: "whole"}
	first, releaseFirst := acquire(t, c)
	second, releaseSecond := acquire(t, c)
	c.MaxObjects = 3
	other, releaseOther := acquire(t, c)
	defer releaseOther()
	if first.Members[0] != second.Members[0] || first.Members[0] == other.Members[0] {
		t.Error("engines are not shared by their settings")
	}
	camera := second.Seat().NewCamera("a")
	track := func() error {
		_, err := camera.Track(t.Context(), engine.Frame{Width: 1, Height: 1, Picture: engine.ImagePicture(nil)})
		return err
	}
	releaseFirst()
	if err := track(); err != nil {
		t.Errorf("after the first user left: %v", err)
	}
	releaseSecond()
	if err := track(); err == nil || len(members) != 1 {
		t.Errorf("after the last user left: %v, and %d engines", err, len(members))
	}
}

func TestCamerasGoToTheEngineWithFewest(t *testing.T) {
	c := engine.Config{Model: enginetest.Miniature(t), Device: "cpu", Threads: 1, Search: "whole"}
	single, releaseSingle := acquire(t, c)
	defer releaseSingle()
	c.Device = "cpu, cpu"
	pair, releasePair := acquire(t, c)
	defer releasePair()

	single.Seat()
	var cameras []*Seat
	var places []int
	for i := range 6 {
		if i == 4 {
			cameras[0].Leave()
			cameras[0].Leave()
			cameras[2].Leave()
		}
		cameras = append(cameras, pair.Seat())
		places = append(places, cameras[i].Member)
	}
	if want := "[1 0 1 0 1 1]"; fmt.Sprint(places) != want {
		t.Errorf("cameras went to the engines %v, want %s", places, want)
	}
}
