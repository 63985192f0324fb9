package engine_test

import (
	"context"
	"errors"
	"image"
	"strings"
	"testing"
	"time"

	"masktrack/engine"
	"masktrack/engine/enginetest/groundtest"
)

func TestGroundingServersByName(t *testing.T) {
	look := func(c engine.FinderConfig) (engine.Sighting, error) {
		f, err := engine.OpenFinder(t.Context(), c)
		if err = errors.Join(err, c.Check()); err != nil {
			t.Fatal(err)
		}
		defer f.Close()
		frame := image.NewGray(image.Rect(0, 0, 64, 64))
		return f.Find(t.Context(), engine.Query{Picture: engine.ImagePicture(frame), Size: frame.Rect.Max, Phrases: []string{"a dog"}})
	}
	dog := groundtest.Sees(groundtest.Thing{Box: [4]float64{0.25, 0.25, 0.75, 0.75}})
	for _, name := range []string{groundtest.Kosmos2(t, dog), groundtest.SeedX(t, dog), groundtest.OpenAI(t, "1000", dog)} {
		s, err := look(engine.FinderConfig{Finder: name})
		if err != nil || len(s.Detections) != 1 || !image.Pt(int(s.Detections[0].Box[0]), int(s.Detections[0].Box[1])).In(image.Rect(16, 16, 18, 18)) {
			t.Errorf("%s: %+v, %v", name, s, err)
		}
	}

	silent := groundtest.SeedX(t, func(ctx context.Context, _ groundtest.Question) []groundtest.Thing {
		<-ctx.Done()
		return nil
	})
	if _, err := look(engine.FinderConfig{Finder: silent, Timeout: 50 * time.Millisecond}); err == nil || !strings.Contains(err.Error(), "no answer in the 50ms") {
		t.Errorf("a silent server gave %v", err)
	}
	if err := (engine.FinderConfig{Finder: "openai:m@http://localhost"}).Check(); err == nil || !strings.Contains(err.Error(), "?boxes=") {
		t.Errorf("a chat model with no convention gave %v", err)
	}
}
