package element

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"masktrack/element/internal/gsttest"
	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
	"masktrack/internal/cliptest"
	"masktrack/internal/nvdectest"
	"masktrack/overlay"
)

const (
	clipsVariable  = "MASKTRACK_TEST_CLIPS"
	modelVariable  = "MASKTRACK_TEST_MODEL"
	clipFrames     = 6
	longClipFrames = 30
	inCUDA         = "video/x-raw(memory:CUDAMemory)"
)

// The tests whose names start with TestOnGPU run here.
func TestFramesStayOnTheGPU(t *testing.T) {
	clips := t.TempDir()
	at := func(name string) string { return filepath.Join(clips, name) }
	const h264, h265 = " -pix_fmt yuv420p -c:v libx264 -profile:v baseline -g 3 -threads 1 ", " -c:v libx265 -x265-params log-level=none:bframes=0 -pix_fmt "
	cliptest.FFmpeg(t, at("a.h264"), "PATTERN=s=160x96:r=10:d=0.6"+h264+at("a.mp4")+h264+"-s 96x64 "+at("small.h264")+h264+"-s 1024x768 "+at("large.mp4")+h264+"-r 50 "+at("long.mp4")+
		h265+"yuv420p10le "+at("deep.mkv")+h265+"yuv444p "+at("full.mkv")+h264)
	cliptest.FFmpeg(t, at("turned.mp4"), "-i INPUT -c copy -metadata:s:v rotate=180", at("a.mp4"))
	cliptest.FFmpeg(t, at("sizes.h264"), "-i INPUT -c copy", "concat:"+at("a.h264")+"|"+at("small.h264"))
	variables := []string{clipsVariable + "=" + clips, modelVariable + "=" + enginetest.Miniature(t)}
	t.Run("system", func(t *testing.T) { nvdectest.Run(t, "TestOnGPU", "", variables...) })
	t.Run("1.28", func(t *testing.T) { nvdectest.Run(t, "TestOnGPU", newerGStreamer(t), variables...) })
}

func coded(name string) string { return filepath.Join(os.Getenv(clipsVariable), name) }

// nvdec decodes a clip with GStreamer's element of that name.
func nvdec(name, decoder string) string {
	demux := map[string]string{".mp4": "qtdemux ! ", ".mkv": "matroskademux ! "}[filepath.Ext(name)]
	return fmt.Sprintf("filesrc location=%s ! %s%sparse ! %s", coded(name), demux, decoder[2:6], decoder)
}

// onGPU is launch, with a tracker on the stand-in.
func onGPU(t *testing.T, format string, args ...any) *gsttest.Pipeline {
	t.Helper()
	track := "masktrack name=m device=cuda precision=fp32 threads=1 max-objects=2 frame-memory=8 stall-timeout=0 model=" + os.Getenv(modelVariable)
	return gsttest.Launch(t, "%s", strings.ReplaceAll(fmt.Sprintf(format, args...), "TRACK", track))
}

// A trip is what a pipeline did with its frames.
type trip struct {
	frames   []mask.Frame
	memory   string // for each frame that reached the tracker, G if it was on a GPU and else h
	caps     string // the tracker's last
	warnings string
	enginetest.GStreamerCounts
}

// travel plays a pipeline whose result lines go to o. Any drive is called first.
func travel(t *testing.T, gpu enginetest.GPU, p *gsttest.Pipeline, drive ...func()) (r trip) {
	t.Helper()
	before, lines, sink := gpu.GStreamer(), linesOf(t, p, "o"), p.Element("m").Pad("sink_0")
	memory := record(sink, func(b gsttest.Buffer) string { return map[bool]string{true: "G", false: "h"}[b.InCUDAMemory()] })
	for _, f := range drive {
		f()
	}
	p.Start(gsttest.Playing)
	p.Finish()
	r = trip{lines.all(), strings.Join(memory.all(), ""), sink.Get("caps"), warnings(p), gpu.GStreamer()}
	p.SetState(gsttest.Null)
	r.Contexts, r.Downloads = r.Contexts-before.Contexts, r.Downloads-before.Downloads
	r.Decoded = [2]int{r.Decoded[0] - before.Decoded[0], r.Decoded[1] - before.Decoded[1]}
	return r
}

func (r trip) wantOnGPU(t *testing.T) {
	t.Helper()
	if r.memory == "" || strings.Contains(r.memory, "h") || r.Downloads > 0 || r.warnings != "" || !strings.Contains(r.caps, "CUDAMemory") {
		t.Errorf("frames came as %q in %s, %d planes were downloaded, and the warnings are %q", r.memory, r.caps, r.Downloads, r.warnings)
	}
}

func (r trip) wantOnHost(t *testing.T) {
	t.Helper()
	if r.memory != strings.Repeat("h", clipFrames) || strings.Contains(r.caps, "CUDAMemory") {
		t.Errorf("frames came as %q in %s", r.memory, r.caps)
	}
}

func (r trip) objects() (each []string) {
	for _, f := range r.frames {
		each = append(each, string(mask.Frame{Width: f.Width, Height: f.Height, Objects: f.Objects}.AppendJSON(nil)))
	}
	return each
}

// wantMasksOf also makes sure that the masks tell the frames apart, or they would say nothing of the pixels.
func (r trip) wantMasksOf(t *testing.T, host trip) {
	t.Helper()
	got, want := r.objects(), host.objects()
	if len(slices.Compact(slices.Clone(want))) < clipFrames-1 || !slices.Equal(got, want) {
		t.Errorf("the masks are\n%s\nand from system memory\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

const tracked = " ! m.sink_0 TRACK " + seedBox + " m.src_0 ! maskenc ! fakesink name=o"

// holdGPUEngine spares a test's pipelines a self-test each.
func holdGPUEngine(t *testing.T) {
	p := onGPU(t, "%s%s", video(1), tracked)
	p.Reach(gsttest.Paused)
}

func TestOnGPUMasksEqualThoseOfSystemMemory(t *testing.T) {
	gpu := nvdectest.GPU(t)
	holdGPUEngine(t)
	h264 := nvdec("a.mp4", "nvh264dec")
	cases := []struct{ name, source, more, format string }{
		{"NV12", h264, "", "NV12"},
		{"P010", nvdec("deep.mkv", "nvh265dec"), "", "P010"},
		{"a change of size", nvdec("sizes.h264", "nvh264dec"), "", "96"},
		{"another GPU", nvdec("a.mp4", "nvh264device1dec"), "", "NV12"},
		{"a decodebin", "filesrc location=" + coded("deep.mkv") + " ! decodebin ! queue", "", "P010"},
	}
	if gsttest.MinorVersion() >= 24 {
		cases = append(cases, struct{ name, source, more, format string }{"the decoder's own surfaces", h264 + " num-output-surfaces=0", "", "NV12"})
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			r := travel(t, gpu, onGPU(t, "%s%s", c.source, tracked))
			r.wantOnGPU(t)
			if wantText(t, r.caps, c.format); r.Contexts > 0 || r.Decoded[0]+r.Decoded[1] != len(r.frames) {
				t.Errorf("%d frames did not all come from our contexts: %+v", len(r.frames), r.GStreamerCounts)
			}
			host := travel(t, gpu, onGPU(t, "%s ! video/x-raw%s", c.source, tracked))
			if r.wantMasksOf(t, host); host.Downloads == 0 {
				t.Error("downloads are not counted")
			}
		})
	}
	host := travel(t, gpu, onGPU(t, "%s ! video/x-raw%s", h264, tracked))

	t.Run("a foreign context", func(t *testing.T) {
		p := onGPU(t, "%s name=d%s", h264, tracked)
		p.Element("m").Set("device", "cpu")
		p.Element("d").SetState(gsttest.Ready) // so that it finds none
		p.Element("m").Set("device", "cuda")
		r := travel(t, gpu, p)
		r.wantOnGPU(t)
		if r.wantMasksOf(t, host); r.Decoded != [2]int{} {
			t.Error("the decoder has our context")
		}
	})
	t.Run("a flush", func(t *testing.T) {
		seek := func(source string) trip {
			p := onGPU(t, "%s%s", source, tracked)
			return travel(t, gpu, p, func() {
				p.Reach(gsttest.Paused) // with frames waiting in the tracker
				p.Seek(0)
			})
		}
		r := seek(h264)
		if r.wantOnGPU(t); summary(r.frames) != "a a a a a a a" {
			t.Errorf("the objects are %s", summary(r.frames))
		}
		r.wantMasksOf(t, seek(h264+" ! video/x-raw"))
	})
	t.Run("look-back", func(t *testing.T) {
		source := h264
		if gsttest.MinorVersion() >= 24 {
			source += " num-output-surfaces=0" // whose copies have other strides
		}
		pixels := func(source string) [][]byte {
			p := onGPU(t, "%s ! TRACK look-back=300 ! fakesink name=o", source)
			frames := record(p.Element("o").Pad("sink"), func(b gsttest.Buffer) []byte { return lumaOf(t, b) })
			p.Run()
			return frames.all()
		}
		if got := pixels(source); len(got) != clipFrames || !slices.EqualFunc(got, pixels(h264+" ! video/x-raw"), bytes.Equal) {
			t.Error("frames that were held back have other pixels")
		}
	})
}

func lumaOf(t *testing.T, b gsttest.Buffer) (luma []byte) {
	format, err := gsttest.ParseFormat("video/x-raw,format=NV12,width=160,height=96")
	if err == nil {
		err = format.Read(b.Buffer, func(pic overlay.Picture) error {
			for y := range pic.Height {
				luma = append(luma, pic.Components[0].Pix[y*pic.Components[0].Stride:][:pic.Width]...)
			}
			return nil
		})
	}
	if err != nil {
		t.Error(err)
	}
	return luma
}

func TestOnGPUOnlyWhatCanTakeItGetsItsMemory(t *testing.T) {
	gpu := nvdectest.GPU(t)
	holdGPUEngine(t)
	h264, lines := nvdec("a.mp4", "nvh264dec"), writeFile(t, "")
	onGPU(t, "%s ! TRACK %s ! maskenc ! filesink location=%q", h264, seedBox, lines).Run()
	for after, stays := range map[string]bool{
		"fakesink": true, "maskmatte ! fakesink": true, "maskzones " + gateAndDoor + " ! fakesink": true, "maskenc ! rtpmaskpay ! fakesink": true,
		"maskenc ! filesink location=/dev/null async=false": true, "appsink caps=" + `"` + inCUDA + `" wait-on-eos=false`: true,
		"maskcombine name=c ! fakesink filesrc location=" + lines + " ! c.lines": true,
		"maskoverlay ! fakesink": false, "videoconvert ! appsink wait-on-eos=false": false, "filesink location=/dev/null": false,
	} {
		for _, source := range []string{h264, "masksrc location=" + coded("a.mp4")} {
			t.Run(source[:7]+" "+after, func(t *testing.T) {
				p := onGPU(t, "%s ! m.sink_0 TRACK %s m.src_0 ! tee name=t ! queue ! %s t. ! queue ! %s", source, seedBox, out("o"), after)
				if r := travel(t, gpu, p); stays {
					r.wantOnGPU(t)
				} else {
					r.wantOnHost(t)
				}
			})
		}
	}
	for before, stays := range map[string]bool{
		"decodebin ! videoconvert ! tee name=t ! queue ! fakesink t. ! queue":                                       true,
		"decodebin ! videoconvert ! tee name=t ! queue ! appsink wait-on-eos=false t. ! queue":                      false,
		"matroskademux ! tee name=t ! queue ! appsink wait-on-eos=false t. ! queue ! h265parse ! nvh265dec ! queue": true,
	} {
		t.Run(before, func(t *testing.T) {
			if r := travel(t, gpu, onGPU(t, "filesrc location=%s ! %s%s", coded("deep.mkv"), before, tracked)); stays {
				r.wantOnGPU(t)
			} else {
				r.wantOnHost(t)
			}
		})
	}
	t.Run("4:4:4", func(t *testing.T) {
		travel(t, gpu, onGPU(t, "%s%s", nvdec("full.mkv", "nvh265dec"), tracked)).wantOnHost(t)
		travel(t, gpu, onGPU(t, "masksrc location=%s%s", coded("full.mkv"), tracked)).wantOnHost(t)
	})
	t.Run("the same buffers", func(t *testing.T) {
		p := onGPU(t, "%s ! TRACK %s ! fakesink name=o", h264, seedBox)
		in, out := record(p.Element("m").Pad("sink_0"), gsttest.Buffer.Memory), record(p.Element("o").Pad("sink"), gsttest.Buffer.Memory)
		if p.Run(); out.len() != clipFrames || !slices.Equal(in.all(), out.all()) {
			t.Errorf("%x went in and %x came out", in.all(), out.all())
		}
	})
	t.Run("hiding", func(t *testing.T) {
		p := onGPU(t, "%s ! TRACK %s ! maskoverlay style=blackout ! fakesink name=o", h264, seedBox)
		frames := record(p.Element("o").Pad("sink"), func(b gsttest.Buffer) []byte { return lumaOf(t, b) })
		if p.Run(); frames.len() != clipFrames || !bytes.Contains(frames.all()[0], bytes.Repeat([]byte{16}, 8)) {
			t.Error("nothing is hidden")
		}
	})
}

func TestOnGPUMasksrcDecodesWhereTheTrackerRuns(t *testing.T) {
	gpu := nvdectest.GPU(t)
	source := "masksrc location=" + coded("a.mp4")
	r := travel(t, gpu, launch(t, "%s%s", source, tracked))
	if r.wantOnHost(t); r.Decoded != [2]int{} || r.Contexts+r.Downloads > 0 {
		t.Errorf("with device=cpu: %+v", r.GStreamerCounts)
	}
	travel(t, gpu, launch(t, "%s%s", nvdec("a.mp4", "nvh264dec"), tracked)).wantOnHost(t)

	holdGPUEngine(t)
	host := travel(t, gpu, onGPU(t, "%s ! video/x-raw%s", source, tracked))
	for _, filter := range []string{"", " ! " + inCUDA} {
		r = travel(t, gpu, onGPU(t, "%s%s%s", source, filter, tracked))
		r.wantOnGPU(t)
		if r.wantMasksOf(t, host); r.Contexts > 0 || r.Decoded != [2]int{clipFrames, 0} {
			t.Errorf("%+v", r.GStreamerCounts)
		}
	}
	travel(t, gpu, onGPU(t, "masksrc location=%s%s", coded("deep.mkv"), tracked)).wantOnGPU(t)
	travel(t, gpu, onGPU(t, "masksrc location=%s%s", coded("sizes.h264"), tracked)).wantOnGPU(t)

	turned := travel(t, gpu, onGPU(t, "masksrc location=%s%s", coded("turned.mp4"), tracked))
	turned.wantOnHost(t)
	turned.wantMasksOf(t, travel(t, gpu, onGPU(t, "%s ! video/x-raw ! videoflip video-direction=180%s", source, tracked)))

	p := onGPU(t, "%s ! m.sink_0 %[1]s ! m.sink_1 TRACK device=cuda:0,cuda:1 %s m.src_0 ! %s m.src_1 ! fakesink", source, seedBox, out("o"))
	r = travel(t, gpu, p)
	if r.wantOnGPU(t); r.Contexts > 0 || r.Decoded != [2]int{clipFrames, clipFrames} {
		t.Errorf("on two GPUs: %+v", r.GStreamerCounts)
	}
}
