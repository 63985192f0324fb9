package overlay

import (
	"bytes"
	"image"
	"testing"

	"masktrack/engine/mask"
)

func TestDrawCounts(t *testing.T) {
	draw := func(occupancy int, in int64) (Picture, []byte) {
		pic, memory := newPicture("RGB", 320, 200)
		new(Painter).DrawCounts(pic, mask.Counts{
			Zones: []mask.Zone{{Name: "gate", Points: [][2]float64{{20, 40}, {100, 40}, {20, 120}}, Occupancy: occupancy}},
			Lines: []mask.Line{{Name: "door", Points: [][2]float64{{150, 100}, {250, 100}}, In: in}},
		})
		return pic, memory
	}
	amber, blue, ground := ink{255, 191, 0}, ink{51, 217, 255}, ink{64, 64, 64}
	for occupancy, zone := range []ink{{255, 255, 255}, amber} {
		pic, _ := draw(occupancy, 0)
		for p, color := range map[image.Point]ink{
			{20, 80}: zone, {60, 80}: zone, {18, 80}: {}, {40, 60}: ground, {160, 100}: blue, {200, 108}: blue, {200, 105}: blue, {200, 130}: ground,
		} {
			if got := (ink{sample(pic, 0, p.X, p.Y), sample(pic, 1, p.X, p.Y), sample(pic, 2, p.X, p.Y)}); got != color {
				t.Errorf("with %d inside, %v is %v, want %v", occupancy, p, got, color)
			}
		}
	}
	_, before := draw(0, 0)
	if _, after := draw(0, 1); bytes.Equal(before, after) {
		t.Error("a count does not show")
	}
}

func TestCountsAreClipped(t *testing.T) {
	for _, format := range formats {
		pic, memory := newPicture(format, 15, 9)
		before := bytes.Clone(memory)
		new(Painter).DrawCounts(pic, mask.Counts{Lines: []mask.Line{{Name: "far", Points: [][2]float64{{-1e9, -1e9}, {1e9, 1e9}}}}})
		if bytes.Equal(memory, before) {
			t.Errorf("%s: nothing was drawn", format)
		}
	}
}
