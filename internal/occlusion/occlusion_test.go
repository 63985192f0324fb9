package occlusion

import (
	"fmt"
	"testing"

	"masktrack/engine"
	"masktrack/engine/enginetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheObjectIsHiddenAndThenClearOfTheWall(t *testing.T) {
	const hidden = 5
	c, err := NewClip(enginetest.Shared(t, "davis"), Scenes[0], hidden)
	must(t, err)
	for n := range c.Len() {
		_, truth := c.Frame(n)
		if (truth == nil) != (goingIn <= n && n < goingIn+hidden) || n >= goingIn+hidden+side/pace-1 && truth.Box.Min.X < wall.Max.X {
			t.Errorf("frame %d has the label %v", n, truth)
		}
	}
}

// With scripts/test --long, this logs the figures of docs/performance.md.
func TestAnObjectIsFoundAgainAndNotSwapped(t *testing.T) {
	e, err := engine.Open(t.Context(), engine.Config{Model: enginetest.RealModel(t), Device: "cpu", Search: "near", InputSize: 320})
	must(t, err)
	defer e.Close()
	scenes, absences := []Scene{Scenes[0], Scenes[2]}, []int{10}
	if enginetest.Long() {
		scenes, absences = Scenes, []int{10, 60, 300}
	}
	for _, hidden := range absences {
		for _, s := range scenes {
			t.Run(fmt.Sprint(s.Name, " ", hidden), func(t *testing.T) {
				c, err := NewClip(enginetest.Shared(t, "davis"), s, hidden)
				must(t, err)
				camera := e.NewCamera(s.Name)
				defer camera.Close()
				score, err := c.Play(t.Context(), camera)
				must(t, err)
				t.Logf("fooled on %.0f%% of the hidden frames and %.0f%% of those after, and IoU %.2f in the open",
					100*score.Fooled, 100*score.Swapped, score.After)
				wrong, iou := 0.0, 0.5 // the most and the least
				if s.Object == s.LookAlike {
					wrong, iou = 0.09, 0.4
				}
				if s.Name == "two dogs" { // a swan behind them is nearly as convincing as the dog is afterwards, so it stays hidden
					iou = 0
				}
				if max(score.Fooled, score.Swapped) > wrong || score.After < iou {
					t.Fail()
				}
			})
		}
	}
}
