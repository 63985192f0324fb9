package pipelines_test

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"masktrack/engine/enginetest/groundtest"
	"masktrack/engine/mask"
	"masktrack/internal/cliptest"
)

const small = "PATTERN=s=160x96:d=%v -pix_fmt yuv420p -preset veryfast "

func (r rig) in(name string) string { return filepath.Join(r.dir, name) }

func (r rig) ffmpeg(name, words string, inputs ...string) string {
	r.Helper()
	return cliptest.FFmpeg(r.T, r.in(name), words, inputs...)
}

// transcode passes a file through masksrc and masksink alone.
func (r rig) transcode(path string) (copied, output string, err error) {
	output, err = r.try("gst-launch-1.0", "masksrc", "location="+path, "!", "masksink", "location="+path+".copy.mp4")
	return path + ".copy.mp4", output, err
}

// wantCopy checks that a player shows the same frames in two files, but for the pixel that an odd side gains.
func (r rig) wantCopy(original, copied string, levels float64) {
	r.Helper()
	want, got := cliptest.Play(r.T, original), cliptest.Play(r.T, copied)
	if len(got) != len(want) || len(want) == 0 {
		r.Errorf("%s has %d frames, and its copy %d", filepath.Base(original), len(want), len(got))
		return
	}
	for n, frame := range want {
		size := frame.Rect.Size()
		if d := cliptest.Difference(frame, got[n]); d > levels || got[n].Rect.Size() != size.Add(image.Pt(size.X%2, size.Y%2)) {
			r.Errorf("frame %d of %s is %v, and its copy %v and %.1f levels off", n, filepath.Base(original), size, got[n].Rect.Size(), d)
			return
		}
	}
}

func TestOrdinaryFilesAreCopiedAsAPlayerShowsThem(t *testing.T) {
	r := newRig(t)
	long := r.ffmpeg("long.mp4", fmt.Sprintf(small, 4)+"-g 40")
	files := []string{
		r.ffmpeg("trimmed.mp4", "-ss 3.6 -i INPUT -c copy", long), // the lead-in is as long as the clip
		r.ffmpeg("between-frames.mov", "-ss 1.5 -i INPUT -c copy", long),
		r.ffmpeg("no-edit-list.mp4", "-i INPUT -c copy -frames:v 12 -use_editlist 0", long),
		r.ffmpeg("late.mkv", "-i INPUT -c copy -output_ts_offset 100", r.video),
		r.ffmpeg("playlist.m3u8", "-i INPUT -c copy", r.video),
		r.ffmpeg("long-sound.mp4", "-i INPUT -f lavfi -i sine=d=3 -c:v copy", r.video),
		r.ffmpeg("slowing.mp4", fmt.Sprintf(small, 0.8)+"-vf setpts=if(lt(N\\,10)\\,N/25\\,0.4+(N-10)/5)/TB -vsync vfr"),
		r.ffmpeg("grey.avi", "PATTERN=s=162x96:d=0.2 -pix_fmt gray -c:v rawvideo"),
		r.ffmpeg("grey.mkv", "PATTERN=s=161x95:d=0.2 -pix_fmt gray -c:v ffv1"),
		r.ffmpeg("planar.avi", "PATTERN=s=162x95:d=0.2 -pix_fmt yuv420p -c:v rawvideo"),
		r.ffmpeg("palette.avi", "PATTERN=s=162x96:d=0.2 -vf format=gray,split[a][b];[a]palettegen[p];[b][p]paletteuse -c:v rawvideo"),
		r.ffmpeg("bgr.avi", "PATTERN=s=162x96:d=0.2 -pix_fmt bgr24 -c:v rawvideo"),
		r.ffmpeg("odd.webm", "PATTERN=s=161x95:d=0.2 -pix_fmt yuv420p -deadline realtime"),
		r.ffmpeg("ten-bits.mp4", "PATTERN=s=160x96:d=0.2 -pix_fmt yuv422p10le"),
		r.ffmpeg("interlaced.ts", fmt.Sprintf(small, 0.4)+"-flags +ildct"),
	}
	short := r.ffmpeg("short.mp4", fmt.Sprintf(small, 0.08))
	for i, m := range [][4]int32{{0, 1, -1, 0}, {-1, 0, 0, -1}, {0, -1, 1, 0}, {-1, 0, 0, 1}, {1, 0, 0, -1}, {0, 1, 1, 0}, {0, -1, -1, 0}} {
		files = append(files, cliptest.Transform(t, r.copy(short, fmt.Sprint("turned-", i, ".mp4")), m[0], m[1], m[2], m[3]))
	}
	files = append(files, cliptest.Photo(t, r.in("photo.jpg"), 6))
	for _, path := range files {
		if copied, output, err := r.transcode(path); err != nil || strings.Contains(output, "WARNING") {
			t.Errorf("%s: %v\n%s", filepath.Base(path), err, output)
		} else {
			r.wantCopy(path, copied, 8) // the pattern's edges lose that much to 4:2:0
		}
	}
}

func TestAChangeOfShapeIsFittedIntoTheFirst(t *testing.T) {
	r := newRig(t)
	white := "-f lavfi -i color=white:s=%s:d=0.2 -pix_fmt yuv420p"
	wide, tall := r.ffmpeg("wide.h264", fmt.Sprintf(white, "160x96")), r.ffmpeg("tall.h264", fmt.Sprintf(white, "64x192"))
	copied, output, err := r.transcode(cliptest.Write(t, r.in("reshaped.h264"), append(r.read(wide), r.read(tall)...)))
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	var got string
	for _, frame := range cliptest.Play(t, copied) {
		lit := 0
		for x := range frame.Rect.Dx() {
			lit += int(frame.RGBAAt(x, 2).G) / 128
		}
		got += fmt.Sprint(lit, " ")
	}
	if want := strings.Repeat("160 ", 5) + strings.Repeat("32 ", 5); got != want {
		t.Errorf("the picture is %swide, want %s", got, want)
	}
}

func TestACopyKeepsTheDetailOfARichVideo(t *testing.T) {
	r := newRig(t)
	grainy := r.ffmpeg("grainy.mp4", "PATTERN=s=640x360:d=1 -vf format=yuv420p,noise=c0s=30:c0f=t -preset ultrafast -crf 18")
	copied := r.in("copy.mp4")
	r.run("./blur-people.sh", grainy, copied, r.model, "finder="+groundtest.OpenAI(t, "1000", groundtest.Sees()))
	if was, is := len(r.read(grainy)), len(r.read(copied)); was < 2<<20 || is < was/3 {
		t.Errorf("a second of %d bytes is copied in %d", was, is)
	}
	r.wantCopy(grainy, copied, 6)
}

func TestHDRLooksAsItsOrdinaryOriginalDoes(t *testing.T) {
	r := newRig(t)
	const tags = "setparams=color_trc=bt709:color_primaries=bt709:colorspace=bt709:range=tv"
	ordinary := r.ffmpeg("ordinary.mp4", "-f lavfi -i smptehdbars=s=160x96:d=0.08 -crf 5 -vf "+tags)
	for _, transfer := range []string{"arib-std-b67", "smpte2084"} {
		hdr := r.ffmpeg(transfer+".mp4", "-i INPUT -crf 5 -vf zscale=t="+transfer+":p=bt2020:m=bt2020nc:npl=203,format=yuv420p10le", ordinary)
		copied, output, err := r.transcode(hdr)
		if err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		r.wantCopy(ordinary, copied, 8)
		if flat := cliptest.Difference(cliptest.Play(t, ordinary)[0], cliptest.Play(t, hdr)[0]); flat < 16 {
			t.Errorf("%s is only %.1f levels off with no tone mapping", transfer, flat)
		}
	}
}

func TestThermalVideoIsStretchedSteadily(t *testing.T) {
	r := newRig(t)
	for n := range 6 {
		frame := cliptest.Thermal(n)
		for i := range 2 * 10 * cliptest.Width * (n / 3) { // something far hotter comes in
			frame.Pix[i] = 0x30
		}
		cliptest.PNG(t, r.in(fmt.Sprint(n, ".png")), frame)
	}
	copied, output, err := r.transcode(r.ffmpeg("thermal.mkv", "-i INPUT -pix_fmt gray16le -c:v ffv1", r.in("%d.png")))
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	frames := cliptest.Play(t, copied)
	for n, frame := range frames {
		square, ground, first := frame.RGBAAt(30, 60).G, int(frame.RGBAAt(140, 80).G), int(frames[0].RGBAAt(140, 80).G)
		if len(frames) != 6 || square < 220 || ground < 110 || ground > 150 || max(ground-first, first-ground) > 8 {
			t.Errorf("on frame %d of %d the square is at level %d and the ground at %d", n, len(frames), square, ground)
		}
	}
}

func TestExamplesWorkOnThePictureAsAPlayerShowsIt(t *testing.T) {
	r := newRig(t)
	turned := cliptest.Turn(t, cliptest.Video(t, r.in("turned.mp4"), 2, cliptest.H264+" ! mp4mux"), 1)
	r.run("./one-box.sh", turned, "a:20,10,52,42", r.in("masks.jsonl"), r.model)
	lines := readLines[mask.Frame](r, "masks.jsonl")
	var saved []byte
	for _, f := range lines {
		if f.Width != cliptest.Height || f.Height != cliptest.Width {
			t.Fatalf("the frame is %dx%d", f.Width, f.Height)
		}
		square := image.Rect(16, 6, 56, 50) // and a little round it
		f.Objects = []mask.Object{{ID: 1, Name: "a", Mask: mask.New(square, []byte(strings.Repeat("\x01", square.Dx()*square.Dy())))}}
		saved = append(f.AppendJSON(saved), '\n')
	}
	r.run("./replay.sh", turned, cliptest.Write(t, r.in("masks.jsonl"), saved), r.in("drawn.mp4"), "opacity=1")
	before, after := cliptest.Play(t, turned), cliptest.Play(t, r.in("drawn.mp4"))
	if len(after) != 2 || !cliptest.Near(before[1].At(36, 34), cliptest.Blue) || cliptest.Near(after[1].At(36, 34), cliptest.Blue) ||
		!cliptest.Near(after[1].At(90, 20), cliptest.Corner) {
		t.Errorf("of %d frames, the last has %v on the square and %v in the corner", len(after), after[1].At(36, 34), after[1].At(90, 20))
	}
}

func TestDamageIsAnErrorThatNamesTheFile(t *testing.T) {
	r := newRig(t)
	whole := r.ffmpeg("whole.mp4", fmt.Sprintf(small, 3)+"-movflags faststart")
	heic := append([]byte("\x00\x00\x00\x18ftypheic"), make([]byte, 99)...)
	cases := map[string]string{
		cliptest.Write(t, r.in("header.mp4"), r.read(r.video)[:600]):              "cut short",
		cliptest.Write(t, r.in("cut.mp4"), r.read(whole)[:len(r.read(whole))-99]): "cut short",
		cliptest.Write(t, r.in("text.mp4"), []byte(strings.Repeat("text\n", 99))): "text file",
		cliptest.Write(t, r.in("IMG.HEIC"), heic):                                 "HEIC",
		cliptest.ZeroEnd(t, r.copy(whole, "zeroed.mp4")):                          "damaged",
		r.ffmpeg("sound.mp4", "-f lavfi -i sine=d=0.1"):                           "no video stream",
		r.ffmpeg("deep.png", "PATTERN -frames:v 1 -pix_fmt rgb48be"):              "16-bit colour",
		r.in("absent.mp4"): "no such file",
	}
	for _, name := range []string{"zeroed.mkv", "zeroed.ts", "zeroed.avi", "zeroed.h264"} {
		cases[cliptest.ZeroEnd(t, r.ffmpeg(name, "-i INPUT -c copy -bsf h264_mp4toannexb", whole))] = "damaged"
	}
	stream := r.read(r.ffmpeg("whole.ts", "-i INPUT -c copy", whole))
	cases[cliptest.Write(t, r.in("cut.ts"), stream[:len(stream)-999])] = "cut short"
	for path, why := range cases {
		if _, output, err := r.transcode(path); err == nil || !regexp.MustCompile(`ERROR.*`+regexp.QuoteMeta(path)+": .*"+why).MatchString(output) {
			t.Errorf("%s gives %v:\n%s", filepath.Base(path), err, output)
		}
	}
	for range 30 { // its error races with decodebin
		if _, output, _ := r.transcode(r.in("header.mp4")); !strings.Contains(output, "cut short") {
			t.Fatal(output)
		}
	}
	finder := "finder=" + groundtest.OpenAI(t, "1000", groundtest.Sees())
	for _, name := range []string{"header.mp4", "zeroed.mp4"} {
		for _, args := range [][]string{
			{"./one-box.sh", r.in(name), seeds, r.in("masks.jsonl"), r.model},
			{"./replay.sh", r.in(name), os.DevNull, r.in("drawn.mp4")},
			{"./blur-people.sh", r.in(name), r.in("blurred.mp4"), r.model, finder},
		} {
			if output, err := r.try(args[0], args[1:]...); err == nil || err.Error() != "exit status 1" || !strings.Contains(output, name+": ") ||
				!strings.Contains(output, cases[r.in(name)]) {
				t.Errorf("%q gives %v:\n%s", args, err, output)
			}
		}
	}
	if left, _ := filepath.Glob(r.in("blurred*")); len(left) > 0 {
		t.Errorf("a damaged video leaves %q", left)
	}
}

func TestAnErrorBeforeGstLaunchListensStillEndsIt(t *testing.T) {
	r := newRig(t)
	header := cliptest.Write(t, r.in("header.mp4"), r.read(r.video)[:600])
	t.Setenv("LD_PRELOAD", r.buildC("testdata/dawdle.c", "-shared", "-fPIC"))
	output, err := r.try("gst-launch-1.0", "masksrc", "location="+header, "!", "fakesink", "appsrc", "!", "fakesink")
	if err == nil || err.Error() != "exit status 1" {
		t.Errorf("it ends with %v:\n%s", err, output)
	}
}

func TestAVideoThatIsNotWrittenWholeIsAnError(t *testing.T) {
	r := newRig(t)
	for source, c := range map[string]struct{ path, why string }{
		"num-buffers=0":  {r.in("empty.mp4"), "no frame has come"},
		"num-buffers=1":  {r.in("no/folder.mp4"), "folder does not exist"},
		"num-buffers=60": {"/dev/full", "No space left"},
	} {
		if output, err := r.try("gst-launch-1.0", "videotestsrc", source, "!", "masksink", "location="+c.path); err == nil || !strings.Contains(output, c.why) {
			t.Errorf("%s gives %v:\n%s", c.path, err, output)
		}
	}
}
