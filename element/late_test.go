package element

import (
	"fmt"
	"image"
	"slices"
	"testing"
	"time"

	"masktrack/element/internal/gsttest"
	"masktrack/engine/command"
	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
)

// A box round where a ball was 16 frames ago holds nothing now, so only the history can say what was meant.
func TestALateSeedFindsWhatWasThereAndCatchesUp(t *testing.T) {
	const seen, now = 4, 20
	const ball = "videotestsrc pattern=ball ! video/x-raw,format=GRAY8,width=320,height=240,framerate=25/1"
	p := gsttest.Launch(t, "%s ! masktrack name=m device=cpu model=%s search=near input-size=320 ! %s", ball, enginetest.RealModel(t), out("out"))
	m, lines := p.Element("m"), linesOf(t, p, "out")
	balls := record(m.Pad("src_0"), func(b gsttest.Buffer) *mask.Mask {
		pix := b.Bytes()
		for i := range pix {
			pix[i] >>= 7
		}
		return mask.New(image.Rect(0, 0, 320, 240), pix)
	})
	m.Pad("src_0").OnBuffer(func(gsttest.Buffer) {
		if balls.len() == now {
			b := balls.all()[seen].Box
			m.Emit("command", fmt.Sprintf(`{"op":"seed","frame":%d,"box":[%d,%d,%d,%d]}`, seen, b.Min.X, b.Min.Y, b.Max.X, b.Max.Y))
		}
	})
	p.Start(gsttest.Playing)
	p.Await("the next frame", func() bool { return lines.len() > now })
	then, present := balls.all()[seen], balls.all()[now]
	if got := lines.all()[now].Objects; mask.IoU(then, present) > 0 || len(got) != 1 || mask.IoU(got[0].Mask, present) < 0.85 {
		t.Errorf("the ball went from %v to %v, and the result is %+v", then.Box, present.Box, got)
	}
	if reply := eventsOf(t, p, command.Reply)[0]; *reply.Frame != seen {
		t.Errorf("reply = %+v", reply)
	}
}

func TestOnAPausedVideoACommandAppliesToTheFrameOnShow(t *testing.T) {
	p := launch(t, "%s ! TRACK ! %s", clip(t, 700), "maskenc name=enc ! queue max-size-buffers=4 ! fakesink name=out sync=true")
	m, shown := p.Element("m"), linesOf(t, p, "out")
	made := recordJSON[mask.Frame](t, p.Element("enc").Pad("src"))
	for i, move := range []func(){
		func() {},
		func() { p.Seek(3 * time.Second) },
		func() {
			from := shown.len()
			p.Reach(gsttest.Playing)
			p.Await("more frames", func() bool { return shown.len() > from+2 })
		},
	} {
		move()
		p.Reach(gsttest.Paused)
		onShow := shown.last()
		p.Await("the element to be ahead", func() bool { return made.last().Number >= onShow.Number+4 })
		m.Emit("command", seedLine(fmt.Sprint("o", i), ""))
		p.Await("the object, with the video still paused", func() bool { return len(eventsOf(t, p, command.Appeared)) > i })
		if got := eventsOf(t, p, command.Reply)[i]; !got.OK || *got.Frame != onShow.Number {
			t.Errorf("step %d: frame %d is on show, and the reply is for %d: %+v", i, onShow.Number, *got.Frame, got)
		}
	}
}

func TestATooOldFrameIsRefusedWithTheLimit(t *testing.T) {
	rig := newLiveRig(t, "history=600000 history-size=1")
	for range 300 { // of 4,608 bytes
		rig.step()
	}
	rig.Element("m").Emit("command", seedLine("old", `,"frame":72`)+seedLine("kept", `,"frame":73`))
	rig.Await("both replies", func() bool { return len(eventsOf(t, rig.Pipeline, command.Reply)) == 2 })
	wantReplies(t, rig.Pipeline, map[string]string{"old": "frame 72 is too old", "kept": ""})
}

func TestALateCommandReachesAVideoThatHasEnded(t *testing.T) {
	p := launch(t, "%s ! TRACK ! queue ! fakesink", video(5))
	var passed tape[string]
	p.Element("m").Pad("src_0").OnDownstreamEvent(passed.add)
	p.Reach(gsttest.Paused)
	p.Await("the end", func() bool { return slices.Contains(passed.all(), "eos") })
	p.Element("m").Emit("command", seedLine("frame", `,"frame":2`)+seedLine("pts", `,"pts":400000000`)+seedLine("beyond", `,"pts":400000001`))
	p.Await("three replies", func() bool { return len(eventsOf(t, p, command.Reply)) == 3 })
	wantReplies(t, p, map[string]string{"frame": "", "pts": "", "beyond": "stream ended"})
}

func TestACommandThatTheEndCutsShortSaysSo(t *testing.T) {
	rig := newLiveRig(t, "latency=0")
	rig.Await("the camera's engine", func() bool { rig.step(); return reportOf(rig.Pipeline).Cameras[0].Engine == 0 })
	model := enginetest.HoldSteps(t)
	rig.Element("m").Emit("command", `{"op":"everything","request":"all"}`)
	rig.step()
	rig.Await("the model to start on it", model.Holding)
	rig.Element("in").End()
	rig.Finish()
	wantReplies(t, rig.Pipeline, map[string]string{"all": "stream ended"})
}
