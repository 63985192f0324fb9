package engine

import (
	"testing"

	"masktrack/engine/enginetest"
	"masktrack/engine/internal/sam2"
	"masktrack/engine/mask"
)

func TestOpenVINOGivesTheCPUsMasks(t *testing.T) {
	enginetest.OpenVINO(t)
	c := Config{Model: enginetest.RealModel(t), InputSize: 3 * sam2.MinSize, Device: "openvino"}
	e, err := Open(t.Context(), c)
	must(t, err)
	defer e.Close()
	if ready := e.Ready(); ready.Device != "openvino:CPU" || ready.Precision != fp32 {
		t.Errorf("got %+v", ready)
	}
	onCPU := start(t, c, nil)
	camera, reference := e.NewCamera("a"), onCPU.NewCamera("a")
	square, bar := shapes(0, 0)
	for n, lines := range [][]string{{seedBox("square", square), seedBox("bar", bar)}, nil, nil} {
		got, want := track(t, camera, frame(t, 0, int64(n), lines...)), track(t, reference, frame(t, 0, int64(n), lines...))
		expectStory(t, got, story(want))
		for i, o := range got.Frame.Objects {
			if iou := mask.IoU(o.Mask, want.Frame.Objects[i].Mask); o.Mask == nil || iou < 0.999 {
				t.Errorf("frame %d: %s has IoU %.4f", n, o.Name, iou)
			}
		}
	}

	prompts := mixedPrompts()[:3]
	got, err := encode(t, e, 0).Prompt(t.Context(), prompts...)
	must(t, err)
	want, err := encode(t, onCPU, 0).Prompt(t.Context(), prompts...)
	must(t, err)
	for i := range prompts {
		expectCandidates(t, got[i].Candidates, want[i].Candidates)
	}
}

func TestOpenVINORefusesADeviceThatIsNotThere(t *testing.T) {
	enginetest.OpenVINO(t)
	expectRefusal(t, Config{Model: enginetest.Miniature(t), Device: "openvino:gpu.99"}, "OpenVINO has no device GPU.99", "device=cpu")
}

func TestARuntimeWithoutOpenVINOSaysWhereToGetIt(t *testing.T) {
	if enginetest.HasOpenVINO(t) {
		t.Skip("this runtime has OpenVINO")
	}
	c := Config{Model: enginetest.Miniature(t), Device: "openvino:GPU"}
	expectRefusal(t, c, "device=openvino:GPU cannot be used", "MASKTRACK_RUNTIME_BUILD=openvino scripts/setup")
	findings, err := Diagnose(t.Context(), c)
	must(t, err)
	if f := findings[1]; f.Subject != openVINO || f.Problem == nil || f.Optional {
		t.Errorf("got %+v", f)
	}
}
