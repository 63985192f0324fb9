// Package cliptest makes small recordings for tests, as phones and cameras save them. All show a blue square that moves
// across a grey ground, whose top left corner is red.
package cliptest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// The size of every frame.
const (
	Width  = 160
	Height = 96
)

// The colours.
var (
	Ground = color.RGBA{128, 128, 128, 255}
	Corner = color.RGBA{220, 30, 30, 255}
	Blue   = color.RGBA{30, 60, 220, 255}
)

// Square is where the square is on a frame.
func Square(n int) image.Rectangle { return image.Rect(10, 44, 42, 76).Add(image.Pt(n%50*2, 0)) }

// Frame draws a frame.
func Frame(n int) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, Width, Height))
	draw.Draw(img, img.Rect, image.NewUniform(Ground), image.Point{}, draw.Src)
	draw.Draw(img, image.Rect(0, 0, 24, 24), image.NewUniform(Corner), image.Point{}, draw.Src)
	draw.Draw(img, Square(n), image.NewUniform(Blue), image.Point{}, draw.Src)
	return img
}

// Near reports whether two colours are the same but for compression.
func Near(a, b color.Color) bool {
	r0, g0, b0, _ := a.RGBA()
	r1, g1, b1, _ := b.RGBA()
	apart := func(a, b uint32) uint32 { return (max(a, b) - min(a, b)) >> 8 }
	return max(apart(r0, r1), apart(g0, g1), apart(b0, b1)) < 24
}

// Write writes a file, and makes its folder.
func Write(tb testing.TB, path string, data []byte) string {
	tb.Helper()
	must(tb, os.MkdirAll(filepath.Dir(path), 0o777))
	must(tb, os.WriteFile(path, data, 0o666))
	return path
}

// PNG writes a picture.
func PNG(tb testing.TB, path string, img image.Image) string {
	tb.Helper()
	var data bytes.Buffer
	must(tb, png.Encode(&data, img))
	return Write(tb, path, data.Bytes())
}

// Folder writes frames as 0.png, 1.png and so on, with no leading zeros.
func Folder(tb testing.TB, path string, frames int) string {
	tb.Helper()
	for n := range frames {
		PNG(tb, filepath.Join(path, fmt.Sprint(n, ".png")), Frame(n))
	}
	return path
}

// Photo writes a JPEG of frame 0 with an EXIF orientation, which follows an XMP packet as it does after some editors.
func Photo(tb testing.TB, path string, orientation byte) string {
	tb.Helper()
	var plain bytes.Buffer
	must(tb, jpeg.Encode(&plain, Frame(0), &jpeg.Options{Quality: 95}))
	segment := func(body string) []byte { return append([]byte{0xff, 0xe1, 0, byte(len(body) + 2)}, body...) }
	xmp := segment("http://ns.adobe.com/xap/1.0/\x00<x:xmpmeta xmlns:x=\"adobe:ns:meta/\"/>")
	exif := segment("Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string(orientation) + "\x00\x00\x00\x00\x00\x00")
	return Write(tb, path, slices.Concat(plain.Bytes()[:2], xmp, exif, plain.Bytes()[2:]))
}

// H264 is an encoder with B-frames, and a key frame every 10.
const H264 = "x264enc key-int-max=10 bframes=2 b-adapt=false pass=quant quantizer=12"

// Video writes frames at 25 a second through an encoder and a muxer, such as H264 + " ! mp4mux".
func Video(tb testing.TB, path string, frames int, encode string) string {
	tb.Helper()
	return launch(tb, path, frames, fmt.Sprintf("%s ! %s ! filesink location=out", source(0, frames, 25), encode))
}

// VariableRate writes an MP4 that runs at 10 frames a second, then 2, 50 and 10 again, and returns each frame's time.
func VariableRate(tb testing.TB, path string) (times []time.Duration) {
	tb.Helper()
	const each = 5
	description := "concat name=all ! identity single-segment=true ! capssetter caps=video/x-raw,framerate=0/1 ! " +
		H264 + " ! mp4mux ! filesink location=out"
	var next time.Duration
	for _, rate := range []int{10, 2, 50, 10} { // if it ended slower than it began, mp4mux would cut off a frame
		description += " " + source(len(times), each, rate) + " ! all."
		for range each {
			times, next = append(times, next), next+time.Second/time.Duration(rate)
		}
	}
	launch(tb, path, len(times), description)
	return times
}

// Turn sets the matrix of an MP4's first track as a phone does, so that players turn it clockwise by quarters.
func Turn(tb testing.TB, path string, quarters int) string {
	tb.Helper()
	cos, sin := []int32{1, 0, -1, 0}[quarters], []int32{0, 1, 0, -1}[quarters]
	return Transform(tb, path, cos, sin, -sin, cos)
}

// Transform sets that matrix to any turn or mirror image.
func Transform(tb testing.TB, path string, a, b, c, d int32) string {
	tb.Helper()
	data, err := os.ReadFile(path)
	must(tb, err)
	const one, matrixOffset = 1 << 16, 44 // from the name of a track header of version 0
	_, err = binary.Encode(data[bytes.LastIndex(data, []byte("tkhd"))+matrixOffset:], binary.BigEndian, []int32{a * one, b * one, 0, c * one, d * one})
	must(tb, err)
	return Write(tb, path, data)
}

func source(first, frames, rate int) string {
	return fmt.Sprintf("multifilesrc location=%%d.png index=%d num-buffers=%d caps=image/png,framerate=%d/1"+
		" ! pngdec ! videoconvert ! video/x-raw,format=I420", first, frames, rate)
}

// launch runs a pipeline in a folder of frames, and keeps the file "out" that it writes.
func launch(tb testing.TB, path string, frames int, description string) string {
	tb.Helper()
	cmd := exec.Command("gst-launch-1.0", strings.Fields("-q "+description)...)
	cmd.Dir = Folder(tb, tb.TempDir(), frames)
	if out, err := cmd.CombinedOutput(); err != nil {
		tb.Fatalf("%s: %v\n%s", description, err, out)
	}
	data, err := os.ReadFile(filepath.Join(cmd.Dir, "out"))
	must(tb, err)
	return Write(tb, path, data)
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
