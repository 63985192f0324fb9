//go:build !nogstreamer

package main

import (
	"bytes"
	"image"
	"testing"
	"time"

	"masktrack/engine/command"
	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
	"masktrack/internal/cliptest"
)

func TestTrackCountsZonesAndLines(t *testing.T) {
	d := newDesk(t)
	var walk []command.Command
	for n := range 6 { // it stands at x = 20, 30 and so on
		walk = append(walk, maskSeed("=ann", image.Rect(10+10*n, 40, 30+10*n, 80), int64(n)))
	}
	writeCommands(t, cliptest.Video(t, "in.mp4", 6, mp4), walk...)
	d.track(0, "1 done", "in.mp4", "--format=jsonl,overlay")
	plain, drawn := read(t, "tracks/in.jsonl"), read(t, "tracks/in.overlay.mp4")

	enginetest.HoldLoading(t) // from here on it needs no model
	args := []string{"in.mp4", "--format=jsonl,overlay", "--zones=+gate:35,0,150,0,150,90,35,90", "--lines=door:65,90,65,0", "--zones-loiter=80"}
	d.track(0, "1 done", args...)
	expectText(t, "tracks/in.events.csv", `camera,frame,pts,utc,event,zone,id,name,class,left,top,right,bottom,direction,duration,cause
in,2,80000000,,entered,'+gate,1,'=ann,,30,40,50,80,,,
in,4,160000000,,loitering,'+gate,1,'=ann,,50,40,70,80,,80000000,
in,5,200000000,,left,'+gate,1,'=ann,,60,40,80,80,,120000000,ended
in,5,200000000,,crossed,door,1,'=ann,,60,40,80,80,in,,
`)
	expectText(t, "tracks/in.counts.csv", `camera,frame,pts,utc,zone,occupancy,entered,left,in,out
in,0,0,,'+gate,0,0,0,,
in,0,0,,door,,,,0,0
in,2,80000000,,'+gate,1,1,0,,
in,5,200000000,,'+gate,0,1,1,,
in,5,200000000,,door,,,,1,0
`)
	if f := readLines[mask.Frame](t, "tracks/in.jsonl")[2]; f.PTS != 80*time.Millisecond || f.Zones[0].Occupancy != 1 {
		t.Errorf("the third line has %+v", f.Counts)
	}
	if bytes.Equal(drawn, read(t, "tracks/in.overlay.mp4")) {
		t.Error("the overlay has no zones")
	}
	events := string(read(t, "tracks/in.events.csv"))
	d.track(0, "1 already done", args...)
	d.track(1, `"far" lies outside the picture`, "in.mp4", "--lines=far:900,0,900,90")
	d.track(0, `"door" counts "Ann", which no object has matched`, "in.mp4", "--lines=door:65,90,65,0", "--zones-objects=Ann,id:1")
	d.track(2, `line "a": a line has 2 different points`, "in.mp4", "--lines=a:9,9")
	d.track(0, "1 done", "in.mp4")
	expectText(t, "tracks/in.jsonl", string(plain))

	var out bytes.Buffer
	if run(t.Context(), append([]string{"export", "tracks/in.jsonl"}, args[2:]...), console{&out, &out}) != 0 {
		t.Fatal(&out)
	}
	expectText(t, "exports/in.events.csv", events)
}
