//go:build !nogstreamer

package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"masktrack/internal/cliptest"
)

// A probed is what ffprobe says of a file.
type probed struct {
	Streams []struct {
		Codec string `json:"codec_name"`
	}
	Chapters []struct{}
	Frames   []struct {
		Type string  `json:"media_type"`
		Time float64 `json:"best_effort_timestamp_time,string"`
	}
}

func output(t *testing.T, program string, args ...string) []byte {
	t.Helper()
	out, err := exec.Command(program, append([]string{"-v", "error"}, args...)...).Output()
	if err != nil {
		t.Fatalf("%s %q: %v", program, args, err)
	}
	return out
}

func probe(t *testing.T, path string) (p probed) {
	t.Helper()
	must(t, json.Unmarshal(output(t, "ffprobe", "-show_streams", "-show_chapters", "-show_frames", "-of", "json", path), &p))
	return p
}

func (p probed) codecs() string {
	var names []string
	for _, s := range p.Streams {
		names = append(names, s.Codec)
	}
	return strings.Join(names, " ")
}

// times are those of the video's frames, or of the sound's, counted from the video's first.
func (p probed) times(kind string) (times []float64) {
	start := math.Inf(1)
	for _, f := range p.Frames {
		if f.Type == "video" {
			start = min(start, f.Time)
		}
	}
	for _, f := range p.Frames {
		if f.Type == kind {
			times = append(times, f.Time-start)
		}
	}
	return times
}

// beep is when a file's sound is first and last loud, counted from its first frame.
func beep(t *testing.T, path string, p probed) (from, to float64) {
	t.Helper()
	const rate = 8000
	raw := output(t, "ffmpeg", "-i", path, "-map", "0:a:0", "-ac", "1", "-ar", "8000", "-f", "s16le", "-")
	samples := make([]int16, len(raw)/2)
	_, err := binary.Decode(raw, binary.LittleEndian, samples)
	must(t, err)
	loud := func(s int16) bool { return s > 5000 }
	first, start := slices.IndexFunc(samples, loud), slices.Min(p.times("audio"))
	if slices.Reverse(samples); first < 0 {
		t.Fatalf("%s is silent", path)
	}
	return start + float64(first)/rate, start + float64(len(samples)-slices.IndexFunc(samples, loud))/rate
}

func TestRedactKeepsSoundAndTimesAndNothingElse(t *testing.T) {
	d := newRedactDesk(t)
	const (
		video = "PATTERN=s=160x96:r=10:d=2 "
		sound = "-f lavfi -i aevalsrc=0.5*sin(3000*t)*between(t\\,1.3\\,1.8):s=48000:d=2 "
		tags  = " -pix_fmt yuv420p -metadata title=private -metadata comment=private -metadata location=+48.8577+002.2950/" +
			" -metadata:s:a title=private -metadata:s:a handler_name=private"
	)
	chapters := cliptest.Write(t, "chapters.txt", []byte(";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/1\nSTART=0\nEND=1\ntitle=private\n"))
	words := cliptest.Write(t, "words.srt", []byte("1\n00:00:00,000 --> 00:00:01,000\nprivate\n"))
	plain := cliptest.FFmpeg(t, "plain.mp4", video+sound+tags)
	cliptest.VariableRate(t, "uneven-silent.mp4")
	cases := []struct{ input, codecs string }{
		{plain, "h264 aac"},
		{"uneven-silent.mp4", "h264"},
		{cliptest.FFmpeg(t, "uneven.mp4", "-i INPUT "+sound+"-c:v copy", "uneven-silent.mp4"), "h264 aac"},
		{cliptest.FFmpeg(t, "trimmed.mp4", "-ss 1.2 -i INPUT -c copy", plain), "h264 aac"},
		{cliptest.FFmpeg(t, "late-sound.mp4", video+"-itsoffset 0.5 "+sound+tags), "h264 aac"},
		{cliptest.FFmpeg(t, "late-video.mkv", "-itsoffset 0.5 "+video+sound+"-c:a ac3 -vsync passthrough"+tags), "h264 ac3"},
		{cliptest.FFmpeg(t, "both-late.mkv", video+sound+"-c:a flac -output_ts_offset 5"+tags), "h264 aac"},
		{cliptest.FFmpeg(t, "broadcast.ts", video+sound+"-c:v libx264 -c:a aac"+tags), "h264 aac"},
		{cliptest.FFmpeg(t, "web.webm", video+sound+"-c:v libvpx -c:a libopus"+tags), "h264 opus"},
		{cliptest.FFmpeg(t, "old.avi", video+sound+"-c:a mp3"+tags), "h264 mp3"},
		{cliptest.FFmpeg(t, "camera.mov", video+sound+"-c:a pcm_s16le -timecode 01:00:00:00"+tags), "h264 aac"},
		{cliptest.FFmpeg(t, "doorbell.mkv", video+sound+"-c:a pcm_alaw -ar 8000"+tags), "h264 aac"},
		{cliptest.FFmpeg(t, "microphones.mov", video+sound+"-c:a pcm_s24le -af pan=4c|c0=c0|c1=c0|c2=c0|c3=c0"+tags), "h264 aac"},
		{cliptest.FFmpeg(t, "rich.mp4", video+sound+"-i INPUT -i INPUT -map 0 -map 1 -map 1 -map 2 -map_chapters 3 -c:s mov_text"+tags, words, chapters), "h264 aac aac"},
	}
	args := []string{"--follow=yeti", "--output=out"}
	for _, c := range cases {
		args = append(args, c.input)
	}
	d.redact(0, "14 done", args...)
	for _, c := range cases {
		name, _, _ := strings.Cut(c.input, ".")
		path := "out/" + name + ".mp4"
		want, got := probe(t, c.input), probe(t, path)
		if got.codecs() != c.codecs || len(got.Chapters) > 0 {
			t.Errorf("%s has %s and %d chapters, want %s", path, got.codecs(), len(got.Chapters), c.codecs)
			continue
		}
		if data := read(t, path); bytes.Contains(data, []byte("private")) || bytes.Contains(output(t, "ffprobe", "-show_format", path), []byte("location")) {
			t.Errorf("%s has kept a tag", path)
		}
		if !slices.EqualFunc(got.times("video"), want.times("video"), func(a, b float64) bool { return math.Abs(a-b) < 0.001 }) {
			t.Errorf("the frames of %s are at %v, want %v", path, got.times("video"), want.times("video"))
		}
		if c.codecs == "h264" {
			continue
		}
		const inSync = 0.025 // an encoder of AAC is 1,024 samples late
		from, to := beep(t, path, got)
		if wantFrom, wantTo := beep(t, c.input, want); max(math.Abs(from-wantFrom), math.Abs(to-wantTo)) > inSync {
			t.Errorf("%s beeps from %.3f to %.3f s, want %.3f to %.3f", path, from, to, wantFrom, wantTo)
		}
	}

	packets := func(path string) []byte {
		return output(t, "ffmpeg", "-i", path, "-map", "0:a", "-c", "copy", "-f", "data", "-")
	}
	if copied, whole := packets("out/plain.mp4"), packets(plain); !bytes.HasSuffix(whole, copied) || len(copied) < len(whole)*9/10 {
		t.Error("AAC was not copied as it is")
	}
	if copied, whole := cliptest.Play(t, "out/plain.mp4"), cliptest.Play(t, plain); cliptest.Difference(copied[9], whole[9]) > 3 {
		t.Errorf("the copy is %v levels off", cliptest.Difference(copied[9], whole[9]))
	}
	d.redact(0, "1 done", plain, "--follow=yeti", "--output=out", "--mute")
	if got := probe(t, "out/plain.mp4").codecs(); got != "h264" {
		t.Errorf("with --mute, the copy has %s", got)
	}
}
