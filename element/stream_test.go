package element

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"masktrack/element/internal/gsttest"
	"masktrack/engine/mask"
)

func TestVideoIsNotCopied(t *testing.T) {
	// The tee keeps every buffer shared, which is when making one writable could copy it.
	p := launch(t, "%s ! tee name=t ! queue ! TRACK %s ! fakesink t. ! queue ! fakesink", video(5), seedBox)
	m := p.Element("m")
	in, out := record(m.Pad("sink_0"), gsttest.Buffer.Memory), record(m.Pad("src_0"), gsttest.Buffer.Memory)
	p.Run()
	if in.len() != 5 || !slices.Equal(in.all(), out.all()) {
		t.Errorf("memory went in as %x and came out as %x", in.all(), out.all())
	}
}

func TestAPoolOfTwoIsEnough(t *testing.T) {
	p := launch(t, "%s ! TRACK %s ! maskoverlay ! fakesink name=sink", video(100), seedBox)
	p.Element("sink").Pad("sink").OfferPool(2)
	memory := record(p.Element("sink").Pad("sink"), gsttest.Buffer.Memory)
	p.Run()
	if distinct := slices.Compact(slices.Sorted(slices.Values(memory.all()))); memory.len() != 100 || len(distinct) > 2 {
		t.Errorf("%d frames came through in %d blocks of memory, want 100 in 2", memory.len(), len(distinct))
	}
}

func TestTheAllocationQueryDeclaresTheQueue(t *testing.T) {
	for _, sink := range []string{"fakesink", out("out"), "videoconvert ! video/x-raw,format=RGB ! fakesink"} {
		p := launch(t, "%s ! identity name=up ! TRACK ! %s", video(1), sink)
		var least tape[int]
		p.Element("up").Pad("src").OnAllocation(func(n, _ int) { least.add(n) })
		p.Run()
		if least.len() == 0 || slices.Min(least.all()) < waitingFrames+1 {
			t.Errorf("before %s, upstream is asked for %v buffers", sink, least.all())
		}
	}
}

func TestQoSStopsAtTheElement(t *testing.T) {
	p := launch(t, "%s ! TRACK ! fakesink name=sink", video(-1))
	var before, after tape[string]
	p.Element("m").Pad("src_0").OnUpstreamEvent(before.add)
	p.Element("m").Pad("sink_0").OnUpstreamEvent(after.add)
	p.Reach(gsttest.Paused)
	p.Element("sink").Pad("sink").SendLateness()
	p.Seek(0)
	sent, passed := before.all(), after.all()
	if !slices.Contains(sent, "qos") || slices.Contains(passed, "qos") || !slices.Contains(passed, "seek") {
		t.Errorf("of the events %q, %q went upstream", sent, passed)
	}
}

func TestSeeksKeepObjectsAndFrameNumbers(t *testing.T) {
	p := launch(t, "%s ! TRACK %s ! %s m.events ! fakesink", clip(t, 10), seedBox, out("out"))
	lines := linesOf(t, p, "out")
	p.Reach(gsttest.Paused)
	targets := []time.Duration{700 * time.Millisecond, 200 * time.Millisecond, 500 * time.Millisecond}
	for _, target := range slices.Repeat(targets, 5) {
		p.Seek(target)
		p.Reach(gsttest.Paused)
		if all := lines.all(); all[len(all)-1].PTS != target {
			t.Fatalf("after a seek to %v, pts is %v", target, all[len(all)-1].PTS)
		}
	}
	p.Run()
	for i, f := range lines.all() {
		if i > 0 && f.Number <= lines.all()[i-1].Number || len(f.Objects) != 1 || f.Objects[0].ID != 1 {
			t.Errorf("line %d is frame %d, with %d objects", i, f.Number, len(f.Objects))
		}
	}
}

func TestPTSIsStreamTimeOrNull(t *testing.T) {
	// An encoder starts its timestamps at 1000 hours, and its segment says so.
	p := launch(t, "%s ! x264enc ! avdec_h264 ! TRACK ! %s", video(2), out("out"))
	lines := linesOf(t, p, "out")
	p.Run()
	if got := lines.all()[1].PTS; got != 100*time.Millisecond {
		t.Errorf("the second frame's pts is %v", got)
	}

	rig := newHandFed(t, "")
	rig.picture.ClearTimes()
	rig.step()
	rig.step()
	if got := rig.lines.all()[1].PTS; got != mask.NoPTS {
		t.Errorf("a frame with no timestamp has pts %v", got)
	}
}

func TestCapsChangeMidStream(t *testing.T) {
	p := launch(t, "concat name=c ! TRACK %s ! maskoverlay ! %s %s ! c. "+
		"videotestsrc num-buffers=2 ! video/x-raw,format=BGRx,width=101,height=77 ! c.", seedBox, out("out"), video(2))
	lines := linesOf(t, p, "out")
	p.Run()
	var got []string
	for _, f := range lines.all() {
		got = append(got, fmt.Sprintf("%d:%dx%d:%d", f.Number, f.Width, f.Height, f.Objects[0].ID))
	}
	if want := []string{"0:64x48:1", "1:64x48:1", "2:101x77:1", "3:101x77:1"}; !slices.Equal(got, want) {
		t.Errorf("frame:size:id = %q, want %q", got, want)
	}
}

func TestCamerasGetTheMasksTheyGetAlone(t *testing.T) {
	const ball = "videotestsrc num-buffers=6 pattern=ball ! video/x-raw,format=RGB,width=90,height=70"
	alone := launch(t, "%s ! TRACK %s ! %s", ball, seedBox, out("out"))
	want := linesOf(t, alone, "out")
	alone.Run()
	together := launch(t, `%s ! TRACK %s sink_1::seeds="b:5,5" ! %s %s ! m.sink_1 m.src_1 ! fakesink`,
		ball, seedBox, out("out"), video(3))
	got := linesOf(t, together, "out")
	together.Run()
	for i, f := range want.all() {
		if iou := mask.IoU(f.Objects[0].Mask, got.all()[i].Objects[0].Mask); iou < 0.99 {
			t.Errorf("frame %d agrees at IoU %.3f", i, iou)
		}
	}
}

func TestATruncatedBufferIsAnError(t *testing.T) {
	rig := newHandFed(t, "")
	rig.Element("m").Emit("command", seedLine("a", ""))
	rig.Element("in").Push(gsttest.NewBuffer(t, make([]byte, 100)))
	wantText(t, rig.Failure(), `camera "0", frame 0`, "smaller than its caps")
	rig.SetState(gsttest.Null)
	wantReplies(t, rig.Pipeline, map[string]string{"a": "stopped"})
}

func TestAnUnlinkedSourcePadIsAnError(t *testing.T) {
	for _, frames := range []int{1, -1} {
		p := launch(t, "%s ! TRACK", video(frames))
		p.Start(gsttest.Playing)
		if got := p.Failure(); got != "Internal data stream error." { // the source heard of it in time
			wantText(t, got, "src_0", "not-linked")
		}
	}
}
