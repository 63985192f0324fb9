package pipelines_test

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
	"masktrack/internal/rtsptest"
	"masktrack/internal/xtest"
)

var serving = regexp.MustCompile(`serving rtsp://(.*)/masks\n`)

// serve starts the example server, and returns its address.
func serve(t *testing.T, args ...string) string {
	server := start(t, "./rtsp-server.py", append([]string{"--port", "0"}, args...)...)
	server.Await("the server to listen", func() bool { return serving.MatchString(server.printed()) })
	return serving.FindStringSubmatch(server.printed())[1]
}

func TestAClientWithNoModelDrawsMasksAndSendsClicksBack(t *testing.T) {
	screen, middle := xtest.Start(t), image.Pt(width/2, height/2)
	host, port, _ := strings.Cut(serve(t, cheaply(t, rtsptest.Start(t, rtsptest.Options{}).URL(rtsptest.H264))...), ":")
	l := start(t, "./rtsp-client.sh", host, port)
	l.awaitLook(screen, middle, plain)
	screen.Do("mousemove 128 96 mousedown 1 mousemove 192 144 mouseup 1")
	l.awaitLook(screen, middle, painted)
	screen.Do("mousemove %d %d click 3", middle.X, middle.Y)
	l.awaitLook(screen, middle, plain)
}

// Each frame of the numbered clip shows its number in binary, as a row of black and white bars.
const (
	bits, barWidth, barHeight = 12, 8, 64
	barsBytes                 = bits * barWidth * barHeight
	barsRate                  = 40
)

func numberedClip(r rig) string {
	var pixels []byte
	for n := range 1 << bits {
		var row []byte
		for bit := range bits {
			row = append(row, bytes.Repeat([]byte{byte(n >> bit & 1 * 255)}, barWidth)...)
		}
		pixels = append(pixels, bytes.Repeat(row, barHeight)...)
	}
	raw, clip := filepath.Join(r.dir, "bars.raw"), filepath.Join(r.dir, "bars.mkv")
	if err := os.WriteFile(raw, pixels, 0o644); err != nil {
		r.Fatal(err)
	}
	r.launch(fmt.Sprintf("filesrc location=%s ! rawvideoparse format=gray8 width=%d height=%d framerate=%d/1 ! matroskamux ! filesink location=%s",
		raw, bits*barWidth, barHeight, barsRate, clip))
	return clip
}

func numberShown(pixels []byte) (n int64) {
	for bit := range bits {
		n |= int64(pixels[(barHeight/2*bits+bit)*barWidth+barWidth/2]>>7) << bit
	}
	return n
}

// dissect has tshark read packets, joins its payloads as docs/rtp.md says, and returns the lines by their pts.
func dissect(r rig, packets [][]byte) map[time.Duration]string {
	const userLink = 147 // a link type with no meaning of its own
	capture, _ := binary.Append(nil, binary.LittleEndian, []uint32{0xa1b2c3d4, 4<<16 | 2, 0, 0, 1 << 16, userLink})
	for _, p := range packets {
		capture, _ = binary.Append(capture, binary.LittleEndian, []uint32{0, 0, uint32(len(p)), uint32(len(p))})
		capture = append(capture, p...)
	}
	tshark := exec.Command("tshark", "-n", "-r", "-", "-o", `uat:user_dlts:"User 0 (DLT=147)","rtp","0","","0",""`,
		"-Y", "rtp.version == 2 && rtp.p_type == 97 && !_ws.malformed && !_ws.expert",
		"-T", "fields", "-e", "rtp.marker", "-e", "rtp.timestamp", "-e", "rtp.payload")
	tshark.Stdin = bytes.NewReader(capture)
	output, err := tshark.Output()
	if n := bytes.Count(output, []byte("\n")); err != nil || n != len(packets) {
		r.Fatalf("tshark finds %d of %d packets good: %v", n, len(packets), err)
	}
	lines, offsets := map[time.Duration]string{}, map[uint32]bool{}
	var line []byte
	for row := range strings.Lines(string(output)) {
		var marker bool
		var timestamp uint32
		var digits string
		_, err := fmt.Sscan(row, &marker, &timestamp, &digits)
		payload, _ := hex.DecodeString(digits)
		if err != nil || len(payload) <= 10 {
			r.Fatalf("tshark prints %q: %v", row, err)
		}
		if line = append(line, payload[10:]...); !marker {
			continue
		}
		var f mask.Frame
		if err := json.Unmarshal(line, &f); err != nil || crc32.ChecksumIEEE(line) != binary.BigEndian.Uint32(payload[6:]) {
			r.Fatalf("tshark's payloads make %s: %v", line, err)
		}
		lines[f.PTS], line = string(line), nil
		offsets[timestamp-uint32(f.PTS*90000/time.Second)] = true
	}
	if len(offsets) != 1 {
		r.Errorf("the RTP timestamps are not the lines' times at 90 kHz: their offsets are %v", offsets)
	}
	return lines
}

func TestServerAndClientShowTheSameMaskOnTheSameFrame(t *testing.T) {
	const name, enough = `a"<b>&`, 120
	usePlugin(t)
	clip := numberedClip(rig{T: t, dir: t.TempDir()})
	for title, l := range map[string]*link{"no loss": {}, "5% loss, and video that lags": {loss: 0.05, videoLag: 9}} {
		t.Run(title, func(t *testing.T) {
			r := rig{T: t, dir: t.TempDir()}
			server := serve(t, "--keyframes", "1", clip, "model="+enginetest.Miniature(t), "threads=1", "mode=every-frame",
				fmt.Sprintf("sink_0::seeds=%q", name+":8,8,80,50"), "sink_0::camera=\"two\nlines\"")
			// The latency lets lines come in time on a loaded machine. With sync=false it delays only frames that wait.
			client := start(t, "gst-launch-1.0", strings.Fields(fmt.Sprintf(`-e -v
				rtspsrc name=server location=rtsp://%s/masks protocols=tcp latency=200 add-reference-timestamp-meta=true
				server. ! capsfilter caps=application/x-rtp,media=video ! decodebin ! maskcombine name=c latency=10000
				server. ! capsfilter caps=application/x-rtp,media=application ! rtpmaskdepay ! tee name=lines ! c.lines
				lines. ! %[3]s location=%[2]s/arrived.jsonl
				c.src ! tee name=video ! videoconvert ! video/x-raw,format=GRAY8 ! %[3]s location=%[2]s/shown.raw
				video. ! maskenc ! %[3]s location=%[2]s/shown.jsonl`,
				l.open(t, server), r.dir, "filesink buffer-mode=unbuffered async=false"))...)
			linked := regexp.MustCompile(`GstCapsFilter:.*: caps = application/x-rtp`)
			client.Await("the first stream to be linked", func() bool { return linked.MatchString(client.printed()) })
			l.both.Store(true)
			read := func(name string) []mask.Frame { return linesSoFar[mask.Frame](t, filepath.Join(r.dir, name)) }
			client.Await("enough frames", func() bool {
				_, _, untimed := l.packets() // as many as the server made before its clock ran
				return len(read("shown.jsonl")) > untimed+enough
			})
			client.Kill()

			packets, lost, untimed := l.packets()
			sent, arrived := dissect(r, packets), map[time.Duration]bool{}
			for _, f := range read("arrived.jsonl") {
				arrived[f.PTS] = true
			}
			pixels, err := os.ReadFile(filepath.Join(r.dir, "shown.raw"))
			if err != nil {
				t.Fatal(err)
			}
			states, masks := map[mask.State]int{}, map[string]bool{}
			for i, f := range read("shown.jsonl")[:untimed+enough] {
				n := numberShown(pixels[i*barsBytes:])
				pts, got := time.Duration(n)*time.Second/barsRate, string(f.AppendJSON(nil))
				if states[f.State]++; got != sent[pts] && (arrived[pts] && n >= int64(untimed) || f.State == mask.Tracked) {
					t.Fatalf("frame %d has\n%s\nIts line is\n%s\nand came: %t", n, got, sent[pts], arrived[pts])
				}
				if f.State == mask.Tracked && f.Objects[0].Name == name && f.Camera == "two\nlines" {
					masks[fmt.Sprint(f.Objects[0].Mask)] = true
				}
			}
			t.Logf("%d of %d packets of lines were lost, and %d frames had no clock; frames were %v, with %d different masks",
				lost, len(packets), untimed, states, len(masks))
			if spoilt := untimed + enough - states[mask.Tracked]; len(masks) < enough/2 || spoilt > lost+untimed || l.loss > 0 && spoilt < 2 {
				t.Error("those are not the numbers expected")
			}
		})
	}
}

// GStreamer's decoder forgives streams that others do not, such as one with parameter sets between a key frame's slices.
func TestFFmpegShowsTheServersVideoAsItIs(t *testing.T) {
	const w, h, count = 320, 240, 12
	usePlugin(t)
	r := rig{T: t, dir: t.TempDir()}
	clip, sent, shown := filepath.Join(r.dir, "bars.mkv"), filepath.Join(r.dir, "sent.raw"), filepath.Join(r.dir, "shown.raw")
	r.launch(fmt.Sprintf("videotestsrc pattern=smpte75 horizontal-speed=4 num-buffers=80 ! video/x-raw,format=I420,width=%d,height=%d,framerate=10/1", w, h)+
		" ! tee name=both ! queue ! matroskamux ! filesink", "location="+clip, "both.", "!", "queue", "!", "filesink", "location="+sent)
	server := serve(t, "--keyframes", "3", clip, "model="+enginetest.Miniature(t), "threads=1")
	complaints := r.run("ffmpeg", "-nostdin", "-v", "error", "-rtsp_transport", "tcp", "-analyzeduration", "100000", "-i", "rtsp://"+server+"/masks",
		"-frames:v", fmt.Sprint(count), "-fps_mode", "passthrough", "-f", "rawvideo", shown)
	framesOf := func(path string) [][]byte {
		pixels, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return slices.Collect(slices.Chunk(pixels, w*h*3/2))
	}
	got, want := framesOf(shown), framesOf(sent)
	if len(got) != count || complaints != "" {
		t.Fatalf("ffmpeg wrote %d frames of %d:\n%s", len(got), count, complaints)
	}
	first := slices.IndexFunc(want, func(f []byte) bool { return meanDistance(f, got[0]) < 0.5 })
	if first < 0 || first+count > len(want) {
		t.Fatalf("ffmpeg's first frame is the clip's frame %d", first)
	}
	for n, f := range got {
		if off := meanDistance(f, want[first+n]); off >= 0.5 {
			t.Errorf("frame %d is off by %.1f levels", n, off)
		}
	}
}

func meanDistance(a, b []byte) float64 {
	sum := 0
	for i := range a {
		sum += max(int(a[i])-int(b[i]), int(b[i])-int(a[i]))
	}
	return float64(sum) / float64(len(a))
}

func TestARecordingGetsItsMasksBack(t *testing.T) {
	r := newRig(t)
	_, want := r.oneBox()
	r.run("./replay.sh", r.video, filepath.Join(r.dir, "masks.jsonl"), filepath.Join(r.dir, "drawn.mp4"))
	r.launch("filesrc", "location="+r.video, "!", "decodebin", "!", "maskcombine", "name=c", "stall-timeout=0", "!", "maskenc",
		"!", "filesink", "location="+filepath.Join(r.dir, "again.jsonl"), "filesrc", "location="+filepath.Join(r.dir, "masks.jsonl"), "!", "c.lines")
	got := readLines[mask.Frame](r, "again.jsonl")
	if len(got) != frames {
		t.Fatalf("%d frames, want %d", len(got), frames)
	}
	for i, f := range got {
		if !bytes.Equal(f.AppendJSON(nil), want[i].AppendJSON(nil)) {
			t.Errorf("frame %d has %s", i, f.AppendJSON(nil))
		}
	}
	decoded := r.launch("-v filesrc", "location="+filepath.Join(r.dir, "drawn.mp4"), "!", "decodebin", "!", "fakesink", "silent=false")
	if n := strings.Count(decoded, "last-message = chain"); n != frames {
		t.Errorf("drawn.mp4 has %d frames, want %d", n, frames)
	}
}
