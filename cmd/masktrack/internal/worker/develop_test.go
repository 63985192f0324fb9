package worker

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"masktrack/cmd/masktrack/internal/media"
	"masktrack/cmd/masktrack/internal/restream"
	"masktrack/engine/command"
	"masktrack/engine/mask"
)

func TestOnlyAResultThatLookedOutForPeopleUncoversAnything(t *testing.T) {
	dot := image.NewRGBA(image.Rect(0, 0, 64, 48))
	dot.Pix[0] = 255
	frame, err := media.FromImage(dot)
	must(t, err)
	defer frame.Close()
	const earlier, later media.Mark = -2, 0 // than the frame, whose time is -1
	for name, c := range map[string]struct {
		lookout          lookout
		private, watched bool
		view             restream.View
		shows            bool
	}{
		"plain":                    {lookout{}, false, false, restream.Plain, true},
		"an empty scene":           {lookout{true, earlier}, true, true, restream.Hidden, true},
		"following something else": {lookout{false, earlier}, false, true, restream.Hidden, false},
		"already on its way":       {lookout{true, later}, false, true, restream.Hidden, false},
		"private and plain":        {lookout{true, earlier}, true, false, restream.Plain, false},
		"private and drawn on":     {lookout{true, earlier}, true, false, restream.Overlay, false},
	} {
		result := mask.Frame{Width: 64, Height: 48, State: mask.Tracked, Watched: c.watched}
		got, err := trackedFrame{frame: frame, result: result, private: c.private, lookedOut: c.lookout.covers(frame)}.develop(c.view)
		must(t, err)
		if red := got.Components[0].Pix[0]; (red == 255) != c.shows || frame.Components[0].Pix[0] != 255 {
			t.Errorf("%s: the dot is %d", name, red)
		}
		got.Close()
	}
}

func TestAFullFollowMakesRoomForPeople(t *testing.T) {
	var full []string
	for i := range command.MaxPhrases {
		full = append(full, fmt.Sprint("a", i))
	}
	with, leftOut := withPeople(strings.Join(full, ","))
	phrases, err := command.Phrases("follow", with)
	if err != nil || !slices.Equal(slices.Concat(phrases, leftOut), append([]string{people}, full...)) || len(leftOut) != 1 {
		t.Errorf("it follows %q and leaves out %q: %v", with, leftOut, err)
	}
}
