//go:build !nogstreamer

package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"path/filepath"
	"testing"

	"golang.org/x/image/tiff"

	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
	"masktrack/internal/cliptest"
)

// lateSeed has an input tracked with nothing drawn on its first frames.
func lateSeed(frame int) []string {
	return []string{"--seeds=a:1,1,9,9", fmt.Sprint("--seed-frame=", frame), "--format=jsonl,overlay"}
}

func TestTrackReadsOrdinaryFilesAsAPlayerDoes(t *testing.T) {
	d := newDesk(t)
	long := cliptest.FFmpeg(t, "long.mp4", "PATTERN=s=160x96:d=4 -pix_fmt yuv420p -preset veryfast")
	shapes := append(read(t, cliptest.FFmpeg(t, "a.h264", "PATTERN=s=160x90:d=0.2 -pix_fmt yuv420p")),
		read(t, cliptest.FFmpeg(t, "b.h264", "PATTERN=s=160x120:d=0.2 -pix_fmt yuv420p"))...)
	frames := map[string]int{
		cliptest.FFmpeg(t, "trimmed.mp4", "-ss 3 -i INPUT -c copy", long):                            25,
		cliptest.Write(t, "reshaped.h264", shapes):                                                   10,
		cliptest.FFmpeg(t, "grey.avi", "PATTERN=s=162x96:d=0.2 -pix_fmt gray -c:v rawvideo"):         5,
		cliptest.FFmpeg(t, "bgr.avi", "PATTERN=s=160x96:d=0.2 -pix_fmt bgr24 -c:v rawvideo"):         5,
		cliptest.FFmpeg(t, "odd.webm", "PATTERN=s=161x95:d=0.2 -pix_fmt yuv420p -deadline realtime"): 5,
	}
	args := lateSeed(4)
	for name := range frames {
		args = append(args, name)
	}
	d.track(0, "5 inputs: 5 done\n$", args...)
	for name, want := range frames {
		stem := "tracks/" + name[:len(name)-len(filepath.Ext(name))]
		lines, overlay := readLines[mask.Frame](t, stem+".jsonl"), cliptest.Play(t, stem+".overlay.mp4")
		if off := cliptest.Difference(cliptest.Play(t, name)[0], overlay[0]); len(lines) != want || len(overlay) != want || off > 8 {
			t.Errorf("%s has %d lines, and an overlay of %d frames that is %.1f levels off", name, len(lines), len(overlay), off)
		}
	}
}

func TestTrackReportsALostEndInEveryRun(t *testing.T) {
	d := newDesk(t)
	zeroed := cliptest.ZeroEnd(t, cliptest.FFmpeg(t, "zeroed.mp4", "PATTERN=s=160x96:d=2 -pix_fmt yuv420p -movflags faststart"))
	for _, direction := range []string{"forward", "forward", "both"} {
		d.track(1, `1 cut short\n  zeroed.mp4: .*the file is damaged`, append(lateSeed(3), zeroed, "--direction", direction)...)
	}
	if lines, overlay := readLines[mask.Frame](t, "tracks/zeroed.jsonl"), cliptest.Play(t, "tracks/zeroed.overlay.mp4"); len(lines) < 5 || len(overlay) != len(lines) {
		t.Errorf("%d lines and %d frames are kept", len(lines), len(overlay))
	}
}

func TestTrackFindsAnObjectInAThermalPicture(t *testing.T) {
	d := deskWith(t, enginetest.RealModel(t))
	d.track(0, "1 done", cliptest.PNG(t, "thermal.png", cliptest.Thermal(0)), "--seeds=square:26,60", "--input-size=256")
	if o := readLines[mask.Frame](t, "tracks/thermal.jsonl")[0].Objects; o[0].Mask == nil || mask.IoU(o[0].Mask, filled(cliptest.Square(0))) < 0.85 {
		t.Errorf("the click finds %+v", o[0].Mask)
	}
}

// tiffOfPages puts the pages one after another, each with its offsets moved along.
func tiffOfPages(t *testing.T, pages ...image.Image) (file []byte) {
	const entrySize, stripOffsets = 12, 273
	order, link := binary.LittleEndian, 4
	for _, page := range pages {
		var one bytes.Buffer
		must(t, tiff.Encode(&one, page, nil))
		start := len(file)
		file = append(file, one.Bytes()...)
		at := start + int(order.Uint32(file[start+4:]))
		order.PutUint32(file[link:], uint32(at))
		link = at + 2 + entrySize*int(order.Uint16(file[at:]))
		for entry := at + 2; entry < link; entry += entrySize {
			if order.Uint16(file[entry:]) == stripOffsets {
				order.PutUint32(file[entry+8:], order.Uint32(file[entry+8:])+uint32(start))
			}
		}
	}
	return file
}

func TestTrackTakesATIFFsPagesForFrames(t *testing.T) {
	d := newDesk(t)
	stack := cliptest.Write(t, "stack.tif", tiffOfPages(t, cliptest.Thermal(0), cliptest.Thermal(10), cliptest.Thermal(20)))
	d.track(0, "3 frames", append(lateSeed(2), stack)...)
	for n, frame := range cliptest.Play(t, "tracks/stack.overlay.mp4")[:2] {
		left := cliptest.Square(10 * n).Min.X
		if square, ground := frame.RGBAAt(left+4, 60).G, frame.RGBAAt(left-4, 60).G; square < 220 || ground > 150 {
			t.Errorf("on page %d the square is at level %d and the ground at %d", n, square, ground)
		}
	}
	cliptest.Write(t, "folder/stack.tif", read(t, stack))
	d.track(1, "stack.tif: it is a TIFF of 3 pages", "folder", boxSeed)
}

func TestTrackNamesHEIC(t *testing.T) {
	d := newDesk(t)
	heic := append([]byte("\x00\x00\x00\x18ftypheic"), make([]byte, 99)...)
	d.track(1, `3 failed(\n[^\n]*HEIC format, which cannot be read: convert[^\n]*){3}`,
		cliptest.Write(t, "phone/IMG.HEIC", heic), "phone", cliptest.Write(t, "renamed.jpg", heic), boxSeed)
}
