package element

import (
	"errors"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"masktrack/element/internal/gstc"
	"masktrack/element/internal/gsttest"
	"masktrack/element/internal/meta"
	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
	"masktrack/overlay"
)

// hook is an L, which no flip or turn leaves alike, at a place that changes with n.
func hook(n int) *mask.Mask {
	pix := make([]byte, 16*24)
	for i := range pix {
		if i%16 < 8 || i/16 >= 16 {
			pix[i] = 255
		}
	}
	return mask.New(image.Rect(0, 0, 16, 24).Add(image.Pt(12+8*(n%4), 8)), pix)
}

// bright is the light pixels of a grey picture.
func bright(t *testing.T, caps string, b gsttest.Buffer) (m *mask.Mask, size image.Point) {
	format, err := gsttest.ParseFormat(caps)
	if err == nil {
		size = format.Size()
		err = format.Read(b.Buffer, func(p overlay.Picture) error {
			pix, c := make([]byte, size.X*size.Y), p.Components[0]
			for i := range pix {
				pix[i] = c.Pix[i/size.X*c.Stride+i%size.X*c.Step] & 0x80
			}
			m = mask.New(image.Rectangle{Max: size}, pix)
			return nil
		})
	}
	if err != nil {
		t.Error(err)
	}
	return m, size
}

// TestMetaIsRightOrAbsent judges the metas by the pixels that come out, on frames that all differ.
func TestMetaIsRightOrAbsent(t *testing.T) {
	const frames, square = 6, ",pixel-aspect-ratio=1/1"
	kept := map[string]bool{
		"tee name=t ! queue ! fakesink t. ! queue":     true,
		"videoconvert ! video/x-raw,format=BGRx":       true,
		"videoscale ! video/x-raw,width=128,height=96": true,
		"videoscale ! video/x-raw,width=32,height=48":  true,
		"videorate":                  true,
		"videobalance contrast=1.1":  true,
		"jpegenc ! jpegdec":          true,
		"vp8enc deadline=1 ! vp8dec": true,
		"videoscale ! video/x-raw,width=64,height=80" + square:               false,
		"videoscale add-borders=0 ! video/x-raw,width=96,height=48" + square: false,
		"videocrop left=10": false,
		"videocrop left=8 top=6 ! videoscale ! video/x-raw,width=64,height=48" + square: false,
		"videocrop left=10 ! videoconvert ! video/x-raw,format=RGB":                     false,
		"videocrop left=32":                                                 false,
		"videobox left=10 right=-10":                                        false,
		"videoflip video-direction=horiz":                                   false,
		"videoflip video-direction=180":                                     false,
		"videoflip video-direction=90r":                                     false,
		"videoconvert ! video/x-raw,format=AYUV ! rotate angle=0.5":         false,
		"compositor background=black sink_0::xpos=8 ! video/x-raw,width=64": false,
	}
	if gsttest.MinorVersion() < 28 { // conda-forge's build has no H.264
		kept["x264enc bframes=2 b-adapt=false ! avdec_h264"] = true
	}
	for through, kept := range kept {
		t.Run(through, func(t *testing.T) {
			p := gsttest.Launch(t, "appsrc name=in format=time caps=video/x-raw,format=I420,width=64,height=48,framerate=10/1"+square+
				" ! %s ! videoconvert ! video/x-raw,format=I420 ! fakesink name=sink enable-last-sample=false", through)
			sink := p.Element("sink").Pad("sink")
			seen := record(sink, func(b gsttest.Buffer) bool {
				f, err := meta.Read(b.Buffer)
				if errors.Is(err, meta.ErrAbsent) {
					if got := regionsOf(b); got != "" || withAnalytics() && strings.Contains(b.Analytics(), "\n") {
						t.Errorf("ours is absent, but standard metas are left: %s", got)
					}
					return false
				}
				want, size := bright(t, strings.ReplaceAll(strings.Trim(sink.Get("caps"), `"`), `\`, ""), b)
				if err != nil || image.Pt(f.Width, f.Height) != size || mask.IoU(f.Objects[0].Mask, want) < 0.95 {
					t.Errorf("the picture of %v is light in %v, but the meta is %+v, %v", size, want.Box, f, err)
					return true
				}
				m := f.Objects[0].Mask
				place := fmt.Sprintf("%d,%d %dx%d", m.Box.Min.X, m.Box.Min.Y, m.Box.Dx(), m.Box.Dy())
				wantStandard(t, b, fmt.Sprintf("1 hook %v hook 1.0 qp+0", m.Box), fmt.Sprintf("0 classification masktrack >1 >2 >3\n"+
					"1 object-tracking 1\n2 object-detection hook %s 100%% >1 >3\n3 segmentation %[1]s has %d of region 1 >2\n", place, m.Area))
				return true
			})
			p.Start(gsttest.Playing)
			for n := range frames {
				p.Element("in").Push(hookFrame(t, n))
			}
			p.Element("in").End()
			p.Finish()
			if got := seen.all(); len(got) < frames-1 || strings.Contains(fmt.Sprint(got), fmt.Sprint(!kept)) {
				t.Errorf("frames with a meta: %v", got)
			}
		})
	}
}

func hookFrame(t *testing.T, n int) gsttest.Buffer {
	m, pix := hook(n), []byte(strings.Repeat("\x10", 64*48)+strings.Repeat("\x80", 64*48/2))
	for i, on := range m.Pix {
		pix[(m.Box.Min.Y+i/16)*64+m.Box.Min.X+i%16] |= on & 0xd0
	}
	b := gsttest.NewBuffer(t, pix)
	b.SetPTS(time.Duration(n) * 100 * time.Millisecond)
	meta.Write(b.Buffer, mask.Frame{Width: 64, Height: 48, Objects: []mask.Object{{ID: 1, Name: "hook", Score: 1, Mask: m}}}, meta.All)
	return b
}

// TestTheMetasOnANewerGStreamer runs this same program's tests of metas on another GStreamer, and then the shared
// library in that one's gst-launch.
func TestTheMetasOnANewerGStreamer(t *testing.T) {
	root := enginetest.Root(t)
	prefix := newerGStreamer(t)
	run := func(variable, program string, args ...string) string {
		t.Helper()
		command := exec.CommandContext(t.Context(), program, args...)
		command.Env = append(os.Environ(), "GST_REGISTRY="+filepath.Join(prefix, "registry.bin"), "GST_PLUGIN_PATH=", "GST_TRACERS=", variable)
		out, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", program, err, out)
		}
		return string(out)
	}
	out := run("LD_LIBRARY_PATH="+filepath.Join(prefix, "lib"), os.Args[0], "-test.v", "-test.run", "^Test(Meta|TheMeta[A-Z]|AnEarlierMeta|Maskenc)")
	wantText(t, out, "running on GStreamer 1.28", "--- PASS: TestMetaIsRightOrAbsent", "--- PASS: TestMetaOfAnalyticsUpstream")

	line := fmt.Sprintf("-v %s ! masktrack device=cpu model=%s %s ! fakesink silent=false", video(1), enginetest.Miniature(t), seedBox)
	out = run("GST_PLUGIN_PATH="+filepath.Join(root, "build"), filepath.Join(prefix, "bin", "gst-launch-1.0"), strings.Fields(line)...)
	wantText(t, out, "GstVideoRegionOfInterestMeta", "GstAnalyticsRelationMeta", meta.Name)
}

func TestMetaFindsAnalyticsWhereItIs(t *testing.T) {
	t.Logf("running on GStreamer 1.%d", gsttest.MinorVersion())
	if withAnalytics() && !gstc.HasAnalytics() {
		t.Error("GstAnalytics was not found")
	}
}

// newerGStreamer is the folder that GStreamer 1.28 is installed under.
func newerGStreamer(t *testing.T) string {
	prefix := filepath.Join(enginetest.Root(t), ".deps", "gstreamer-1.28")
	if _, err := os.Stat(filepath.Join(prefix, "lib", "libgstanalytics-1.0.so.0")); err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatalf("CI needs GStreamer 1.28: %v", err)
		}
		t.Skipf("SKIPPED for want of %s, which scripts/test installs with micromamba", prefix)
	}
	return prefix
}
