package cliptest

import (
	"bytes"
	"image"
	"image/draw"
	"image/png"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// FFmpeg writes a file with the words of a command line, in which PATTERN starts the source of a test pattern, as in
// "PATTERN=s=160x96:d=1", and each INPUT stands for the next of the paths.
func FFmpeg(tb testing.TB, path, words string, inputs ...string) string {
	tb.Helper()
	args := strings.Fields(strings.ReplaceAll(words, "PATTERN", "-f lavfi -i testsrc"))
	for i, arg := range args {
		if arg == "INPUT" {
			args[i], inputs = inputs[0], inputs[1:]
		}
	}
	ffmpeg(tb, append(args, path)...)
	return path
}

func ffmpeg(tb testing.TB, args ...string) []byte {
	tb.Helper()
	var complaints bytes.Buffer
	cmd := exec.Command("ffmpeg", append([]string{"-v", "error", "-y", "-nostdin"}, args...)...)
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		tb.Fatalf("ffmpeg %q, which scripts/test installs: %v\n%s", args, err, &complaints)
	}
	return out
}

// Play returns a file's frames as ffmpeg, and so most players, show them.
func Play(tb testing.TB, path string) (frames []*image.RGBA) {
	tb.Helper()
	pictures := bytes.NewReader(ffmpeg(tb, "-i", path, "-an", "-vsync", "passthrough", "-pix_fmt", "rgb24",
		"-c:v", "png", "-compression_level", "0", "-f", "image2pipe", "-"))
	for pictures.Len() > 0 {
		stored, err := png.Decode(pictures)
		must(tb, err)
		img := image.NewRGBA(stored.Bounds())
		draw.Draw(img, img.Rect, stored, image.Point{}, draw.Src)
		frames = append(frames, img)
	}
	return frames
}

// Difference is by how many levels two pictures differ on average, over the first one's area.
func Difference(a, b *image.RGBA) float64 {
	sum := 0
	for y := range a.Rect.Dy() {
		for x := range a.Rect.Dx() {
			p, q := a.RGBAAt(x, y), b.RGBAAt(x, y)
			for _, d := range []int{int(p.R) - int(q.R), int(p.G) - int(q.G), int(p.B) - int(q.B)} {
				sum += max(d, -d)
			}
		}
	}
	return float64(sum) / float64(3*a.Rect.Dx()*a.Rect.Dy())
}

// ZeroEnd spoils a file as a power cut does, which keeps its length.
func ZeroEnd(tb testing.TB, path string) string {
	tb.Helper()
	data, err := os.ReadFile(path)
	must(tb, err)
	clear(data[len(data)*7/10:])
	return Write(tb, path, data)
}

// Thermal is Frame as a thermal camera sees it, in levels from 7500 to 8010.
func Thermal(n int) *image.Gray16 {
	img := image.NewGray16(image.Rect(0, 0, Width, Height))
	frame := Frame(n)
	for i := range Width * Height {
		level := 7500 + 2*int(frame.Pix[4*i+2])
		img.Pix[2*i], img.Pix[2*i+1] = byte(level>>8), byte(level)
	}
	return img
}
