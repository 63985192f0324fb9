package pipelines_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"masktrack/engine/command"
	"masktrack/engine/mask"
	"masktrack/internal/cliptest"
	"masktrack/internal/rtsptest"
)

func TestAPlainRigSurvivesALateStartARebootAndAFreeze(t *testing.T) {
	const password = "s3c^ret/#"
	r := newRig(t)
	steady, frail := rtsptest.Start(t, rtsptest.Options{}), rtsptest.Start(t, rtsptest.Options{User: "admin", Password: password})
	_, place, _ := strings.Cut(frail.URL(rtsptest.H264), "@")
	frail.Kill()
	l := start(t, "gst-launch-1.0", strings.Fields(fmt.Sprintf(`-e -v -m
		masktrack name=m %[1]s stall-timeout=500 max-age=60000 sink_0::seeds=%[2]s sink_1::seeds=%[2]s sink_1::camera=frail
		masksrc location=%[3]s ! m.sink_0  m.src_0 ! maskenc ! filesink buffer-mode=unbuffered location=%[5]s/steady.jsonl
		masksrc location=%[4]s timeout=3000 ! m.sink_1  m.src_1 ! tee name=t
		t. ! queue ! maskenc ! filesink buffer-mode=unbuffered location=%[5]s/frail.jsonl
		t. ! queue ! masksink location=%[5]s/frail.mp4
		m.events ! filesink buffer-mode=unbuffered location=%[5]s/events.jsonl`,
		r.model, squareSeed, steady.URL(rtsptest.MJPEG), "rtsp://admin:"+password+"@"+place, r.dir))...)
	results := func(name string) []mask.Frame { return linesSoFar[mask.Frame](t, r.in(name+".jsonl")) }
	awaitMasks := func(name string) {
		t.Helper()
		before := len(results(name))
		l.Await("new masks on "+name, func() bool { return timesTracked(results(name)[before:]) >= 3 })
	}
	awaitNews := func(want command.EventType) {
		t.Helper()
		l.Await(string(want), func() bool {
			news := slices.DeleteFunc(linesSoFar[command.Event](t, r.in("events.jsonl")), func(e command.Event) bool {
				return e.Camera != "frail" || e.Type != command.Stalled && e.Type != command.Resumed
			})
			return len(news) > 0 && news[len(news)-1].Type == want
		})
	}
	freeze := func() {
		frail.Freeze()
		l.Await("the freeze to be given up", func() bool { return strings.Contains(l.printed(), "no frame for 3s") })
	}
	for _, fail := range []func(){func() {}, frail.Kill, freeze} {
		fail()
		awaitNews(command.Stalled)
		awaitMasks("steady")
		frail.Restart()
		awaitNews(command.Resumed)
		awaitMasks("frail")
	}
	frail.Kill()
	l.Signal(os.Interrupt)
	if err := l.Wait(); err != nil || strings.Contains(l.printed()+l.Output(), "s3c") {
		t.Errorf("after Ctrl-C: %v\n%s", err, l.printed())
	}

	frames := results("frail")
	for i, f := range frames {
		if f.Number != int64(i) || i > 0 && f.PTS <= frames[i-1].PTS || f.State != mask.Stale && (len(f.Objects) != 1 || f.Objects[0].ID != 1) {
			t.Fatalf("line %d is %s", i, f.AppendJSON(nil))
		}
	}
	if n := len(cliptest.Play(t, r.in("frail.mp4"))); n != len(frames) {
		t.Errorf("the recording has %d frames, want %d", n, len(frames))
	}
}

func TestARecordingThatIsKilledCanBePlayed(t *testing.T) {
	r := newRig(t)
	const rate = 25
	l := start(t, "gst-launch-1.0", "-v", "masksrc", "location="+rtsptest.Start(t, rtsptest.Options{Rate: rate}).URL(rtsptest.H264),
		"!", "identity", "silent=false", "!", "masksink", "location="+r.in("live.mp4"))
	sent := func() int { return strings.Count(l.printed(), "last-message = chain") }
	l.Await("three seconds", func() bool { return sent() > 3*rate })
	l.Kill()
	if kept := len(cliptest.Play(t, r.in("live.mp4"))); kept < sent()-2*rate {
		t.Errorf("%d of %d frames are kept", kept, sent())
	}
}
