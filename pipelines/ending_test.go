package pipelines_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"masktrack/engine/enginetest/groundtest"
	"masktrack/engine/mask"
	"masktrack/internal/proctest"
	"masktrack/internal/rtsptest"
	"masktrack/internal/xtest"
)

// overtaken is what testdata/overtake.c prints when a pipeline has lost the race that makes it miss its end.
const overtaken = "PLAYING came first"

// forceRace makes every pipeline that the test starts from now on lose the race, if it can within some milliseconds.
func (r rig) forceRace(milliseconds string) {
	r.Setenv("LD_PRELOAD", r.buildC("testdata/overtake.c", "-shared", "-fPIC"))
	r.Setenv("OVERTAKE_MS", milliseconds)
}

// playing is a pipeline that tracks the rig's video, with some properties on its decodebin and its sink.
func (r rig) playing(decodebin, sink string) []string {
	rest := fmt.Sprintf("! decodebin %s ! masktrack %s ! fakesink %s", decodebin, r.model, sink)
	return append([]string{"filesrc", "location=" + r.video}, strings.Fields(rest)...)
}

func TestTheRaceIsLostWhereNoSinkWaitsForADecodebin(t *testing.T) {
	r := newRig(t)
	r.forceRace("600000")
	p := proctest.Start(t, exec.Command("gst-launch-1.0", r.playing("", "async=false")...))
	p.Await("PLAYING to overtake", func() bool { return strings.Contains(p.Output(), overtaken) })
}

func TestEverythingThatEndsByItselfDoesSoWithTheRaceForced(t *testing.T) {
	r := newRig(t)
	r.oneBox()
	in := func(name string) string { return filepath.Join(r.dir, name) }
	r.launch("videotestsrc num-buffers=30 ! video/x-raw,format=I420,width=768,height=576,framerate=10/1 ! jpegenc ! avimux ! filesink",
		"location="+in("vtest.avi"))
	r.launch("videotestsrc num-buffers=60 ! video/x-raw,format=I420,width=1280,height=720,framerate=20/1"+
		" ! x264enc speed-preset=ultrafast ! mp4mux ! filesink", "location="+in("cockatoo.mp4"))
	camera := rtsptest.Start(t, rtsptest.Options{Clip: r.video, Rate: 30}).URL(rtsptest.H264)
	xtest.Start(t)
	t.Setenv("GST_PLUGIN_FEATURE_RANK", "ximagesink:MAX")
	r.forceRace("500") // all of which a sound pipeline waits

	const demo = `set -euo pipefail; source ../scripts/lib/demo.sh; track_clips "$@"`
	for name, args := range map[string][]string{
		"the demo":       {"bash", "-c", demo, "-", r.dir, r.dir, r.model},
		"the advice":     append([]string{"gst-launch-1.0"}, r.playing("async-handling=true", "async=false")...),
		"one-box":        {"./one-box.sh", r.video, seeds, in("one.jsonl"), r.model},
		"two-cameras":    {"./two-cameras.sh", r.video, r.video, "two-cameras.jsonl", r.dir, r.model},
		"replay":         {"./replay.sh", r.video, in("masks.jsonl"), in("drawn.mp4")},
		"blur-people":    {"./blur-people.sh", r.video, in("blurred.mp4"), r.model, "finder=" + groundtest.OpenAI(t, "1000", groundtest.Sees())},
		"click-to-track": {"./click-to-track.sh", r.video, r.model},
		"a recording":    {"gst-launch-1.0", "masksrc", "location=" + camera, "stop-at-end=true", "!", "masktrack", r.model, "!", "fakesink", "async=false"},
		"no sink waits":  {"gst-launch-1.0", "masksrc", "location=" + r.video, "!", "masktrack", r.model, "!", "fakesink", "async=false"},
	} {
		t.Run(name, func(t *testing.T) {
			if output := (rig{T: t}).run(args[0], args[1:]...); strings.Contains(output, overtaken) {
				t.Errorf("it ended, but lost the race:\n%s", output)
			}
		})
	}
	for _, name := range []string{"street.jsonl", "perch.jsonl"} {
		if n := len(readLines[mask.Frame](r, name)); n != 24 {
			t.Errorf("the demo's %s has %d lines, want 24", name, n)
		}
	}
}
