//go:build !nogstreamer

package main

import (
	"image"
	"slices"
	"strings"
	"testing"

	"masktrack/engine/enginetest/groundtest"
	"masktrack/engine/mask"
	"masktrack/internal/cliptest"
	"masktrack/internal/xtest"
)

func TestTrackShowsMasksAgainToCorrectThem(t *testing.T) {
	d := newDesk(t)
	left, right := image.Rect(30, 30, 70, 90), image.Rect(100, 30, 150, 90)
	writeCommands(t, cliptest.Folder(t, "clip", 4), maskSeed("left", left, 1), maskSeed("", right, 1))
	before := strings.TrimSpace(string(read(t, "clip.commands.jsonl")))
	cliptest.Write(t, "clip.commands.jsonl", []byte("\ufeff"+before))
	d.track(0, "1 done", "clip", "--format=csv")
	t.Setenv("DISPLAY", "")
	d.track(0, "masks are not shown.*1 already done", "clip", "--format=csv", "--click")

	screen := xtest.Start(t)
	p := d.start("clip", "--format=jsonl", "--click")
	plain := func(n, x, y int) bool { return cliptest.Near(screen.Screenshot().At(x, y), cliptest.Frame(n).At(x, y)) }
	p.Await("frame 0, with no masks", func() bool { return plain(0, 11, 60) && plain(0, 60, 85) && plain(0, 125, 85) })
	screen.Do("mousemove 90 20 key Right")
	p.Await("frame 1, with both", func() bool { return !plain(1, 60, 85) && !plain(1, 125, 85) && plain(1, 85, 85) })
	screen.Do("key Tab key Tab key Delete")
	p.Await("the second to go", func() bool { return plain(1, 125, 85) && !plain(1, 60, 85) })
	screen.Do("key BackSpace")
	p.Await("it to be back", func() bool { return !plain(1, 125, 85) })
	screen.Do("mousemove 140 40 keydown ctrl click 1 keyup ctrl")                                                        // the nearest
	screen.Do("key Right key Tab mousemove 120 60 keydown shift click 1 mousemove 122 62 click 1 keyup shift key Right") // the chosen one
	screen.Do("key Tab key Delete mousemove 9 9 click 1 key Return")
	if err := p.Wait(); err != nil || !strings.Contains(p.Output(), "1 done") {
		t.Errorf("%v:\n%s", err, p.Output())
	}
	expectText(t, "clip.commands.jsonl", before+`
{"op":"refine","points":[[140,40]],"labels":[0],"frame":1}
{"op":"refine","name":"left","points":[[120,60],[122,62]],"labels":[1,1],"frame":2}
{"op":"drop","name":"left","frame":3}
{"op":"seed","name":"object-3","points":[[9,9]],"labels":[1],"frame":3}
`)
	lines := readLines[mask.Frame](t, "tracks/clip.jsonl")
	var names []string
	for _, o := range lines[3].Objects {
		names = append(names, o.Name)
	}
	if !slices.Equal(names, []string{"object-2", "object-3"}) || mask.IoU(lines[1].Objects[1].Mask, filled(right)) == 1 {
		t.Errorf("the corrections were not tracked: the last frame has %q", names)
	}
}

// The next run may give the name cat-1 to another cat.
func TestTrackCorrectsWhatItFollowsOnlyByWhereItIs(t *testing.T) {
	d := newDesk(t)
	args := []string{cliptest.Folder(t, "clip", 3), "--follow=cat", "--finder=" + groundtest.OpenAI(t, "1000", groundtest.Sees(cat))}
	d.track(0, "1 done", args...)
	screen := xtest.Start(t)
	p := d.start(append(args, "--click")...)
	p.Await("frame 0", func() bool { return hasText(screen, cliptest.Height) })
	const click = " keydown shift click 1 keyup shift "
	screen.Do("mousemove 30 60" + click + "key Right key Tab" + click + "key Right key Tab key Delete key Return")
	if err := p.Wait(); err != nil {
		t.Errorf("%v:\n%s", err, p.Output())
	}
	expectText(t, "clip.commands.jsonl", `{"op":"refine","points":[[30,60]],"labels":[1],"frame":1}`+"\n")
}
