package element

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pion/rtp"

	"masktrack/element/internal/caps"
	"masktrack/element/internal/gsttest"
	"masktrack/element/internal/lines"
	"masktrack/engine/mask"
)

const awkwardName = "a \"quoted\" <b>&</b>\nsecond line 犬"

// madeUp is a result for frame n of video(), with a mask that no other frame has.
func madeUp(n int) mask.Frame {
	box := image.Rect(n%40, n/40%24, n%40+20, n/40%24+20)
	return mask.Frame{
		Camera: "door", Number: int64(n), PTS: time.Duration(n) * 100 * time.Millisecond, Width: 64, Height: 48,
		State: mask.Tracked, TrackedFrame: int64(n),
		Objects: []mask.Object{{ID: 1, Name: awkwardName, Score: 1, Mask: mask.New(box, bytes.Repeat([]byte{1}, 400))}},
	}
}

func lineOf(f mask.Frame) string { return string(f.AppendJSON(nil)) + "\n" }

func madeUpLines(n int) (all []string) {
	for i := range n {
		all = append(all, lineOf(madeUp(i)))
	}
	return all
}

func textsOf(p *gsttest.Pipeline, element, pad string) *tape[string] {
	return record(p.Element(element).Pad(pad), func(b gsttest.Buffer) string { return string(b.Bytes()) })
}

func TestPayloaderFillsTheHeadersAsAsked(t *testing.T) {
	want := madeUpLines(3)
	p := launch(t, "filesrc blocksize=100 location=%s ! rtpmaskpay name=pay mtu=120 pt=101 ssrc=7 seqnum-offset=65534 "+
		"timestamp-offset=1000 ! rtpmaskdepay ! fakesink name=out", writeFile(t, strings.TrimSpace(strings.Join(want, ""))))
	packets, got := textsOf(p, "pay", "src"), textsOf(p, "out", "sink")
	p.Start(gsttest.Playing)
	p.Finish()
	if !slices.Equal(got.all(), want) {
		t.Errorf("got %q, want %q", got.all(), want)
	}
	var marked []uint32
	for i, data := range packets.all() {
		var h rtp.Header
		if _, err := h.Unmarshal([]byte(data)); err != nil || len(data) > 120 || h.PayloadType != 101 || h.SSRC != 7 ||
			h.SequenceNumber != uint16(65534+i) {
			t.Fatalf("packet %d has %d bytes and %+v, %v", i, len(data), h, err)
		}
		if h.Marker {
			marked = append(marked, h.Timestamp)
		}
	}
	if !slices.Equal(marked, []uint32{1000, 10000, 19000}) {
		t.Errorf("the marked packets have timestamps %v", marked)
	}
	wantText(t, p.Element("pay").Pad("src").Get("caps"), "X-MASKTRACK", "90000", "seqnum-offset")
	wantText(t, p.Element("pay").Get("stats"), "application/x-rtp-payload-stats")
}

func TestDepayloaderLosesOnlyTheLinesWhosePacketsAreLost(t *testing.T) {
	all := madeUpLines(4)
	sender := launch(t, "filesrc location=%s ! rtpmaskpay mtu=300 ! fakesink name=out", writeFile(t, strings.Join(all, "")))
	sent := textsOf(sender, "out", "sink")
	sender.Run()
	packets := sent.all()
	if len(packets) != 8 {
		t.Fatalf("%d packets, want two for each line", len(packets))
	}
	packets = append(packets, "\x80\x60junk-header-and-payload")

	p := gsttest.Launch(t, "appsrc name=in format=time caps=%q ! decodebin caps=%s ! fakesink name=out",
		"application/x-rtp,media=application,clock-rate=90000,encoding-name=X-MASKTRACK", caps.JSON)
	got := textsOf(p, "out", "sink")
	p.Start(gsttest.Playing)
	for _, i := range []int{1, 0, 0, 1, 2, 6, 5, 4, 8, 7} {
		p.Element("in").Push(gsttest.NewBuffer(t, []byte(packets[i])))
	}
	p.Element("in").End()
	p.Finish()
	if want := []string{all[0], all[2], all[3]}; !slices.Equal(got.all(), want) {
		t.Errorf("got %q, want %q", got.all(), want)
	}
	wantText(t, warnings(p), "dropped: a payload has version")
}

func TestPayloaderSkipsALineOverTheLimit(t *testing.T) {
	text := strings.Repeat("x", lines.MaxBytes+1) + "\n" + strings.Repeat("y", 1<<20) + "\nz\n"
	p := launch(t, "filesrc location=%s blocksize=65536 ! rtpmaskpay mtu=100 ! rtpmaskdepay ! fakesink name=out", writeFile(t, text))
	got := textsOf(p, "out", "sink")
	p.Run()
	if !slices.Equal(got.all(), []string{"z\n"}) {
		t.Errorf("got %.40q", got.all())
	}
	wantText(t, warnings(p), "line 1 is not sent: it is longer than the limit", "line 2 is not sent", "8192 packets")
}

func TestCommandsCrossRTP(t *testing.T) {
	name, _ := json.Marshal(awkwardName)
	commands := writeFile(t, fmt.Sprintf(`{"op":"seed","name":%s,"box":[8,8,40,30]}`, name))
	p := launch(t, "%s ! TRACK ! %s filesrc location=%s ! rtpmaskpay mtu=40 ! rtpmaskdepay ! m.control", liveVideo(30), out("out"), commands)
	frames := linesOf(t, p, "out")
	p.Start(gsttest.Playing)
	p.Await("the object", func() bool { return strings.Contains(summary(frames.all()), awkwardName) })
}

func TestFilesOfLinesCrossRTPHoweverSaved(t *testing.T) {
	want := madeUpLines(2)
	path := writeFile(t, "\uFEFF"+strings.ReplaceAll(strings.Join(want, "\n"), "\n", "\r\n"))
	p := launch(t, "filesrc location=%s ! rtpmaskpay ! rtpmaskdepay ! fakesink name=out", path)
	got := textsOf(p, "out", "sink")
	p.Run()
	if !slices.Equal(got.all(), want) {
		t.Errorf("got %q, want %q", got.all(), want)
	}
}

func TestONVIFCrossesRTPWithNoHeader(t *testing.T) {
	p := launch(t, "%s ! maskcombine name=c stall-timeout=0 ! maskenc ! %s ! rtpmaskpay name=pay mtu=200 ! rtpmaskdepay ! %[2]s ! fakesink name=out "+
		"filesrc location=%s ! c.lines", video(3), caps.Scene, writeFile(t, strings.Join(madeUpLines(3), "")))
	sent, packets, got := textsOf(p, "pay", "sink"), textsOf(p, "pay", "src"), textsOf(p, "out", "sink")
	p.Start(gsttest.Playing)
	p.Finish()
	wantText(t, p.Element("pay").Pad("src").Get("caps"), "VND.ONVIF.METADATA")
	documents := []string{""}
	for _, data := range packets.all() {
		var packet rtp.Packet
		if err := packet.Unmarshal([]byte(data)); err != nil {
			t.Fatal(err)
		}
		if documents[len(documents)-1] += string(packet.Payload); packet.Marker {
			documents = append(documents, "")
		}
	}
	if sent.len() != 3 || !slices.Equal(got.all(), sent.all()) || !slices.Equal(documents, append(sent.all(), "")) {
		t.Fatalf("sent %q\nas %q\nand got %q", sent.all(), documents, got.all())
	}
	wantText(t, got.all()[2], "a &#34;quoted&#34; &lt;b&gt;&amp;&lt;/b&gt;&#xA;second line 犬")
}
