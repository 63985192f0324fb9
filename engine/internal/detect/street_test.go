package detect

import (
	"image"
	"image/jpeg"
	"os"
	"path/filepath"
	"testing"

	"masktrack/engine/enginetest"
	"masktrack/engine/enginetest/street"
	"masktrack/engine/internal/find"
	"masktrack/engine/internal/hub"
	"masktrack/engine/internal/runner"
	"masktrack/internal/mot"
)

// These tests measure the tables of docs/performance.md.

// A scene is a frame and its labels, of which only people who are at least half visible must be found.
type scene struct {
	image.Image
	labels []mot.Box
}

func sceneOf(picture image.Image, s mot.Sequence, frame int) scene {
	labels := mot.On(s.Labels, frame, frame+1)
	for i, l := range labels {
		if !l.Ignored && l.Visibility < 0.5 {
			labels[i].Ignored, labels[i].Class = true, mot.StillPerson
		}
		labels[i].Frame = 0
	}
	return scene{picture, labels}
}

// mot17 gives at most so many frames of each street.
func mot17(t *testing.T, most int) (scenes []scene) {
	for _, name := range []string{"MOT17-02", "MOT17-05", "MOT17-09", "MOT17-13"} {
		s, err := mot.Open(enginetest.Shared(t, "mot/"+name))
		must(t, err)
		paths, err := filepath.Glob(filepath.Join(s.Pictures, "*.jpg"))
		must(t, err)
		for frame, path := range paths[:min(most, len(paths))] {
			file, err := os.Open(path)
			must(t, err)
			picture, err := jpeg.Decode(file)
			must(t, err)
			must(t, file.Close())
			scenes = append(scenes, sceneOf(picture, s, frame))
		}
	}
	return scenes
}

func pets(t *testing.T) (scenes []scene) {
	s, err := mot.Open(enginetest.Shared(t, "mot/PETS09-S2L1"))
	must(t, err)
	numbers := []int{0, 40, 80, 120, 160, 200, 240, 280, 320, 360}
	for i, frame := range street.Frames(t, numbers) {
		scenes = append(scenes, sceneOf(frame, s, numbers[i]))
	}
	return scenes
}

// findPeople wants a least share of the people found, and at most so many wrong boxes for each of those.
func findPeople(t *testing.T, d *Detector, scenes []scene, least, wrong float64) {
	var score mot.Score
	for _, s := range scenes {
		answer, err := d.Find(t.Context(), find.Query{Picture: picture{s.Image}, Size: s.Bounds().Size(), Phrases: []string{"person"}})
		must(t, err)
		var boxes []mot.Box
		for i, found := range answer.Detections {
			boxes = append(boxes, mot.Box{ID: i + 1, Edges: found.Box})
		}
		score.Add(mot.Compare(s.labels, boxes))
	}
	t.Logf("%d of %d are found, with %d wrong boxes", score.Found, score.Labels, score.False())
	if float64(score.Found) < least*float64(score.Labels) || float64(score.False()) > wrong*float64(score.Found) {
		t.Errorf("want a share of %v found, and at most %v wrong boxes for each", least, wrong)
	}
}

func TestMostPeopleInFourStreetsAreFoundByDefault(t *testing.T) {
	findPeople(t, detector(t), mot17(t, 1), 0.6, 0.5)
}

func TestStreetsByDetectorAndTiles(t *testing.T) {
	enginetest.NeedLong(t)
	for _, c := range []struct {
		name, model  string
		tiles        int
		scenes       []scene
		least, wrong float64
	}{
		{"MOT17", hub.DETR, 0, mot17(t, 6), 0.65, 0.4},
		{"MOT17 with no tiles", hub.DETR, 1, mot17(t, 6), 0.45, 0.25},
		{"PETS", hub.DETR, 0, pets(t), 0.85, 0.25},
		{"first frames of MOT17 by OWL-ViT", hub.OWLViT, 0, mot17(t, 1), 0.4, 0.5},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := builtin(t, c.model, Options{Tiles: c.tiles, Int8: runner.Int8Gains()})
			defer d.Close()
			findPeople(t, d, c.scenes, c.least, c.wrong)
		})
	}
}
