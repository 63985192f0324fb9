package element

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"masktrack/element/internal/gsttest"
	"masktrack/engine"
	"masktrack/engine/enginetest"
	"masktrack/internal/nvdectest"
)

func TestOnGPUAReleasedPadGivesItsFramesBack(t *testing.T) {
	gpu := nvdectest.GPU(t)
	p := onGPU(t, "TRACK frame-memory=1 fakesink async=false")
	p.Reach(gsttest.Playing)
	before := gpu.GStreamer()
	for range 12 { // whose frames are together more than the pool holds
		b := attach(t, p, "sink_1", nvdec("a.h264", "nvh264dec"), "seeds", "a:20,20")
		p.Await("frames", func() bool { return b.lines.len() >= clipFrames-1 })
		b.detach(p)
	}
	if after := gpu.GStreamer(); warnings(p) != "" || after.Downloads > before.Downloads || after.Contexts > before.Contexts {
		t.Errorf("%+v became %+v, and the warnings are %q", before, after, warnings(p))
	}
}

func TestOnGPUABranchThatIsAddedLaterGetsTheFramesOnTheirWay(t *testing.T) {
	nvdectest.GPU(t)
	loading := enginetest.HoldLoading(t)
	p := onGPU(t, "%s ! TRACK %s ! tee name=t ! queue ! %s", nvdec("long.mp4", "nvh264dec"), seedBox, out("o"))
	entered := record(p.Element("m").Pad("sink_0"), gsttest.Buffer.InCUDAMemory)
	p.Start(gsttest.Playing)
	p.Await("a frame in the tracker", func() bool { return entered.len() > 0 })

	branch := p.Add("queue ! maskoverlay style=blackout ! fakesink name=late async=false")
	frames := record(branch.Element("late").Pad("sink"), func(b gsttest.Buffer) []byte { return lumaOf(t, b) })
	branch.SetState(gsttest.Playing)
	p.Element("t").Request("src_%u").Link(branch.Pad("sink"))
	loading.Open()
	p.Finish()
	if memory := entered.all(); !memory[0] || memory[longClipFrames-1] {
		t.Errorf("frames on the GPU: %v", memory)
	}
	if frames.len() != longClipFrames || !bytes.Contains(frames.all()[0], bytes.Repeat([]byte{16}, 8)) {
		t.Errorf("the branch got %d frames, or nothing is hidden", frames.len())
	}
}

// One of these frames is larger than the pool.
func TestOnGPUAFullPoolLosesNoFrame(t *testing.T) {
	gpu := nvdectest.GPU(t)
	run := func(properties string) trip {
		return travel(t, gpu, onGPU(t, "%s ! m.sink_0 TRACK %s %s m.src_0 ! %s", nvdec("large.mp4", "nvh264dec"), seedBox, properties, out("o")))
	}
	full := run("frame-memory=1")
	if full.wantMasksOf(t, run("frame-memory=0")); strings.Contains(full.memory, "h") || strings.Count(full.warnings, "raise frame-memory") != 1 {
		t.Errorf("frames came as %q, and the warnings are %q", full.memory, full.warnings)
	}
}

// The self-test cannot tell whether the driver will copy from a decoder's memory.
func TestOnGPUFramesThatCannotBeCopiedThereComeDown(t *testing.T) {
	gpu := nvdectest.GPU(t)
	holdGPUEngine(t)
	run := func() trip { return travel(t, gpu, onGPU(t, "%s%s", nvdec("a.mp4", "nvh264device1dec"), tracked)) }
	copied := run()
	t.Setenv("FAKE_NO_PEERS", "1")
	refused := run()
	if refused.wantMasksOf(t, copied); strings.Count(refused.warnings, "cuMemcpyAsync") != 1 {
		t.Errorf("the warnings are %q", refused.warnings)
	}
}

func TestOnGPUAPoolThatDoesNotFitIsAnError(t *testing.T) {
	nvdectest.GPU(t)
	p := onGPU(t, "%s ! TRACK frame-memory=100000 ! fakesink", video(1))
	p.SetState(gsttest.Playing)
	wantText(t, p.Failure(), "frame-memory is 100000 MiB")
	_, _, err := HoldEngine(t.Context(), engine.Config{Model: os.Getenv(modelVariable), Device: "cuda", FrameMemory: new(100000)})
	wantText(t, fmt.Sprint(err), "frame-memory is 100000 MiB")
}

func TestOnGPUVideoFlowsWhileTheModelLoadsAndWhenItFallsBack(t *testing.T) {
	for name, source := range map[string]string{
		"a decoder": nvdec("long.mp4", "nvh264dec"), "masksrc": "masksrc location=" + coded("long.mp4"),
		"no choice": nvdec("long.mp4", "nvh264dec") + " ! " + inCUDA,
	} {
		t.Run(name, func(t *testing.T) {
			gpu := nvdectest.GPU(t)
			enginetest.BreakGPU()
			p := onGPU(t, "%s ! m.sink_0 TRACK device=auto mode=realtime latency=0 %s m.src_0 ! %s", source, seedBox, out("o"))
			loading, loaded := enginetest.HoldLoading(t), make(chan struct{})
			p.OnMessage = func(kind gsttest.Kind, _ string) {
				if kind == gsttest.Info {
					close(loaded)
				}
			}
			r := travel(t, gpu, p, func() {
				passed := 0
				p.Element("o").Pad("sink").OnBuffer(func(gsttest.Buffer) {
					if passed++; passed == 3 {
						loading.Open()
						<-loaded
					}
				})
			})
			wantText(t, r.warnings, "so the CPU is")
			if len(r.frames) != longClipFrames || !strings.HasPrefix(r.memory, "GGG") || strings.HasSuffix(r.memory, "h") == (name == "no choice") ||
				strings.Contains(r.caps, "CUDAMemory") != (name == "no choice") {
				t.Errorf("%d frames left, which came as %q, at last in %s", len(r.frames), r.memory, r.caps)
			}
		})
	}
}

// This is the last, since the stand-in stays broken.
func TestOnGPUFramesThatFailTheSelfTestComeInSystemMemory(t *testing.T) {
	gpu := nvdectest.GPU(t)
	gpu.BreakScaler()
	r := travel(t, gpu, onGPU(t, "masksrc location=%s%s", coded("a.mp4"), tracked))
	r.wantOnHost(t)
	if wantText(t, r.warnings, "frames cannot stay on GPU 0"); r.Decoded[0] != clipFrames || summary(r.frames) != "a a a a a a" {
		t.Errorf("the objects are %s, with %+v", summary(r.frames), r.GStreamerCounts)
	}
}
