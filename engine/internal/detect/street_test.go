package detect

import (
	"image"
	"image/color"
	"image/draw"
	"maps"
	"slices"
	"testing"

	"masktrack/engine/enginetest/street"
	"masktrack/engine/internal/find"
	"masktrack/engine/internal/owlvit"
)

// These long tests measure the tables of docs/detector.md.

// A crop shows a region of an image as a frame of any size.
type crop struct {
	image  image.Image
	region image.Rectangle
}

func (c crop) Scale(dst []byte, width, height int, _ image.Rectangle) error {
	return picture{c.image}.Scale(dst, width, height, c.region)
}

// people looks at the crop as a frame of some size, and gives even doubtful boxes, in the image's pixels.
func (c crop) people(t *testing.T, size image.Point) []find.Detection {
	answer, err := detector(t).Find(t.Context(), find.Query{Picture: c, Size: size, Phrases: []string{"person"}, Confidence: neverBelow})
	must(t, err)
	for i := range answer.Detections {
		for b, corner := &answer.Detections[i].Box, 0; corner < 4; corner += 2 {
			b[corner] = float64(c.region.Min.X) + b[corner]*float64(c.region.Dx())/float64(size.X)
			b[corner+1] = float64(c.region.Min.Y) + b[corner+1]*float64(c.region.Dy())/float64(size.Y)
		}
	}
	return answer.Detections
}

// inTiles takes four looks, at squares that overlap by more than a person. Whoever a tile cuts is left to its neighbour.
func inTiles(t *testing.T, frame image.Image) (all []find.Detection) {
	const side, margin = 432, 3
	inner := frame.Bounds().Inset(1)
	for _, at := range []image.Point{{0, 0}, {street.Width - side, 0}, {0, street.Height - side}, {street.Width - side, street.Height - side}} {
		tile := image.Rect(0, 0, side, side).Add(at)
		for _, d := range (crop{frame, tile}).people(t, tile.Size()) {
			if box := image.Rect(int(d.Box[0]), int(d.Box[1]), int(d.Box[2]), int(d.Box[3])); box.Inset(-margin).Intersect(inner).In(tile) {
				all = append(all, d)
			}
		}
	}
	return distinct(all)
}

// inMosaics looks at n×n frames at once, in which people are as small as to a camera that is n times as far away.
func inMosaics(t *testing.T, frames []*image.RGBA, n int) (found [][]find.Detection) {
	for group := range slices.Chunk(frames, n*n) {
		mosaic := image.NewRGBA(image.Rect(0, 0, n*street.Width, n*street.Height))
		for i := range n * n {
			frame := frames[(len(found)+i)%len(frames)]
			draw.Draw(mosaic, frame.Rect.Add(image.Pt(i%n*street.Width, i/n*street.Height)), frame, image.Point{}, draw.Src)
		}
		cells := make([][]find.Detection, n*n)
		for _, d := range (crop{mosaic, mosaic.Rect}).people(t, mosaic.Rect.Size()) {
			column, row := int(d.Box[0]+d.Box[2])/2/street.Width, int(d.Box[1]+d.Box[3])/2/street.Height
			x, y := float64(column*street.Width), float64(row*street.Height)
			d.Box = [4]float64{d.Box[0] - x, d.Box[1] - y, d.Box[2] - x, d.Box[3] - y}
			cells[row*n+column] = append(cells[row*n+column], d)
		}
		found = append(found, cells[:len(group)]...)
	}
	return found
}

// fromAfar looks at each frame on its own, in the corner of a grey one that is n times as large.
func fromAfar(t *testing.T, frames []*image.RGBA, n int) (found [][]find.Detection) {
	wide := image.NewRGBA(image.Rect(0, 0, n*street.Width, n*street.Height))
	draw.Draw(wide, wide.Rect, image.NewUniform(color.Gray{128}), image.Point{}, draw.Src)
	for _, frame := range frames {
		draw.Draw(wide, frame.Rect, frame, image.Point{}, draw.Src)
		found = append(found, crop{wide, wide.Rect}.people(t, wide.Rect.Size()))
	}
	return found
}

// busy gives the labelled frames that have six people or more, and a function that logs the scores of what was found
// on them, and returns the one at the default confidence.
func busy(t *testing.T) ([]*image.RGBA, func(way string, found [][]find.Detection) street.Score) {
	people := street.People(t)
	maps.DeleteFunc(people, func(_ int, on []street.Person) bool { return len(on) < 6 })
	numbers := slices.Sorted(maps.Keys(people))
	return street.Frames(t, numbers), func(way string, found [][]find.Detection) (s street.Score) {
		for _, least := range []float32{neverBelow, 0.15, 0.2, alwaysAbove} {
			s = street.Score{}
			for i, detections := range found {
				var boxes [][4]float64
				for _, d := range detections {
					if d.Confidence >= least {
						boxes = append(boxes, d.Box)
					}
				}
				s.Add(people[numbers[i]], boxes)
			}
			t.Logf("%s, from %.2f: %+v", way, least, s)
		}
		return s
	}
}

func TestStreetOneLookFindsAsManyAsOtherWays(t *testing.T) {
	frames, score := busy(t)
	var whole, stretched, tiles, both [][]find.Detection
	for i, frame := range frames {
		all := crop{frame, frame.Rect}
		whole, tiles = append(whole, all.people(t, frame.Rect.Size())), append(tiles, inTiles(t, frame))
		stretched = append(stretched, all.people(t, image.Pt(owlvit.Side, owlvit.Side)))
		both = append(both, distinct(slices.Concat(whole[i], tiles[i])))
	}
	s := score("whole", whole)
	if s.ClearFound < s.Clear*95/100 || s.Extra+s.False > s.Clear/20 {
		t.Error("want one in twenty missed at most, and as few wrong boxes")
	}
	for way, found := range map[string][][]find.Detection{"stretched": stretched, "tiles": tiles, "whole and tiles": both} {
		if score(way, found).ClearFound > s.ClearFound {
			t.Errorf("%s finds more people than the default", way)
		}
	}
}

func TestStreetFromFurtherAway(t *testing.T) {
	frames, score := busy(t)
	if s := score("half size", fromAfar(t, frames, 2)); s.ClearFound < s.Clear/2 {
		t.Error("want most people found at half their size")
	}
	score("a third", fromAfar(t, frames, 3))
	score("half size, four frames at once", inMosaics(t, frames, 2))
}

func TestStreetWordingMakesTheModelSurer(t *testing.T) {
	frame, d := street.Frames(t, []int{380})[0], detector(t)
	c, err := square(picture{frame}, frame.Rect.Size())
	must(t, err)
	sight, err := d.see(t.Context(), c.pixels)
	must(t, err)
	surest := func(text string) float32 {
		embedding, err := d.embed(t.Context(), d.tokenizer.Encode(text))
		must(t, err)
		return distinct(propose(sight, c, text, embedding))[0].Confidence
	}
	for _, phrase := range []string{"person", "people", "van", "car", "cars", "tripod", "traffic cone", "man"} {
		bare, worded := surest(phrase), surest(wording(phrase))
		if t.Logf("%q has %.2f, and %q has %.2f", phrase, bare, wording(phrase), worded); worded <= bare {
			t.Errorf("%q is better left as it is", phrase)
		}
	}
}
