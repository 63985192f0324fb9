package engine

import (
	"context"
	"errors"
	"image"
	"math"
	"strings"
	"sync"
	"testing"

	"masktrack/engine/command"
	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
)

func encode(t *testing.T, e *Engine, camera int) *Still {
	t.Helper()
	s, err := e.Encode(t.Context(), ImagePicture(picture(camera, 0)), width, height)
	must(t, err)
	t.Cleanup(s.Close)
	return s
}

// mixedPrompts are of several lengths in turn, and enough of each to fill a batch and leave some over.
func mixedPrompts() (prompts []command.Prompt) {
	for i := range 19 {
		x := float64(5 + 7*i)
		click, box := command.Point{X: x, Y: 30}, &[4]float64{x, 20, x + 20, 90}
		prompts = append(prompts, command.Prompt{Points: []command.Point{click}}, command.Prompt{Box: box},
			command.Prompt{Box: box, Points: []command.Point{{X: x, Y: 40, Off: true}}})
	}
	return append(prompts, command.Prompt{Points: make([]command.Point, command.MaxPoints), Box: &[4]float64{0, 0, 9, 9}})
}

func expectCandidates(t *testing.T, got, want []Candidate) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Errorf("got %d candidates, want %d and some", len(got), len(want))
		return
	}
	for i, w := range want {
		g := got[i]
		if iou := mask.IoU(g.Mask, w.Mask); iou < 0.99 || math.Abs(float64(g.Quality-w.Quality)) > 1e-4 || math.Abs(float64(g.Stability-w.Stability)) > 0.01 {
			t.Errorf("candidate %d: IoU %.3f, quality %v for %v, stability %v for %v", i, iou, g.Quality, w.Quality, g.Stability, w.Stability)
		}
	}
}

func TestStillsInBatchesAndTogetherAnswerAsEachPromptAlone(t *testing.T) {
	alone, together, prompts := start(t, Config{}, nil), start(t, Config{}, batched), mixedPrompts()
	var wg sync.WaitGroup
	for camera := range 3 {
		reference, s := encode(t, alone, camera), encode(t, together, camera)
		var want []Answer
		for _, p := range prompts {
			answers, err := reference.Prompt(t.Context(), p)
			must(t, err)
			want = append(want, answers...)
		}
		for range 2 {
			wg.Go(func() {
				got, err := s.Prompt(t.Context(), prompts...)
				if err != nil || len(got) != len(want) {
					t.Errorf("got %d answers, %v", len(got), err)
				}
				for i := range got {
					expectCandidates(t, got[i].Candidates, want[i].Candidates)
				}
			})
		}
	}
	wg.Wait()
	// Of each call's prompts, the clicks and the boxes make two batches each, and the 20 longer ones go alone.
	if s := together.Stats(); s.Frame.Items != 3 || s.Prompt.Steps != 6*24 {
		t.Errorf("the model did %+v", s)
	}
}

func TestAStillsBestMaskIsWhatASeedGives(t *testing.T) {
	for name, model := range map[string]func(testing.TB) string{"SAM 2.1": enginetest.Miniature, "EdgeTAM": enginetest.MiniatureEdgeTAM} {
		t.Run(name, func(t *testing.T) {
			compareStillWithSeeds(t, start(t, Config{Model: model(t), Threads: 1, Search: whole}, nil))
		})
	}
}

func compareStillWithSeeds(t *testing.T, e *Engine) {
	s := encode(t, e, 0)
	for _, line := range []string{seedBox("a", anyBox), `{"op":"seed","points":[[30,30]]}`} {
		f := frame(t, 0, 0, line)
		prompt, err := f.Commands[0].Prompt(width, height)
		must(t, err)
		answers, err := s.Prompt(t.Context(), prompt, command.Prompt{Mask: filled(anyBox)})
		must(t, err)
		best, seeded := answers[0].Candidates[answers[0].Best], track(t, e.NewCamera(""), f).Frame.Objects[0]
		expectCandidates(t, []Candidate{best}, []Candidate{{seeded.Mask, seeded.Quality, best.Stability}})
		expectCandidates(t, answers[1].Candidates, []Candidate{{filled(anyBox), 1, 1}})
	}
}

func TestOpenStillsHaveALimitAndTakeNothingFromCameras(t *testing.T) {
	e := start(t, Config{MaxObjects: 1}, nil)
	again := func(width int) error {
		_, err := e.Encode(t.Context(), ImagePicture(picture(0, 0)), width, height)
		return err
	}
	for size, want := range map[int]string{0: "is empty", math.MaxInt: "over the limit"} {
		if err := again(size); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("a width of %d gave %v", size, err)
		}
	}
	var last *Still
	for range MaxStills {
		last = encode(t, e, 0)
	}
	if err := again(width); !errors.Is(err, ErrTooManyStills) {
		t.Errorf("one more gave %v", err)
	}
	r := track(t, e.NewCamera("a"), frame(t, 0, 0, seedBox("a", anyBox), `{"op":"everything","grid":2}`))
	expectStory(t, r, "reply a; reply; appeared a; [1:a]")

	last.Close()
	last.Close()
	if _, err := last.Prompt(t.Context(), mixedPrompts()...); !errors.Is(err, ErrClosed) {
		t.Errorf("a closed still gave %v", err)
	}
	if first, second := again(width), again(width); first != nil || !errors.Is(second, ErrTooManyStills) {
		t.Errorf("after closing one, two more gave %v and %v", first, second)
	}
}

func TestFaultyPromptsOnAStillAreNamed(t *testing.T) {
	e := start(t, Config{}, nil)
	s := encode(t, e, 0)
	for want, p := range map[string]command.Prompt{
		"it needs a box":                {},
		"points[0] [160,0] is outside":  {Points: []command.Point{{X: width}}},
		"box[2] is NaN":                 {Box: &[4]float64{0, 0, math.NaN(), 9}},
		"labels are all 0":              {Points: []command.Point{{Off: true}}},
		"points has more":               {Points: make([]command.Point, command.MaxPoints+1)},
		"mask cannot be combined":       {Mask: filled(anyBox), Points: []command.Point{{}}},
		"mask (0,0)-(200,9) is outside": {Mask: filled(image.Rect(0, 0, 200, 9))},
	} {
		if _, err := s.Prompt(t.Context(), mixedPrompts()[0], p); err == nil || !strings.Contains(err.Error(), "prompts[1]: "+want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if n := e.Stats().Prompt.Items; n != 0 {
		t.Errorf("the model ran %d prompts", n)
	}
}

func TestWorkOnAStillEndsWithoutWaitingForTheModel(t *testing.T) {
	for name, want := range map[string]error{"context": context.Canceled, "still": ErrClosed, "engine": ErrClosed} {
		e, m := startTrapped(t, Config{})
		s := encode(t, e, 0)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		entered, release := m.hold(t)
		done := make(chan error)
		go func() {
			_, err := s.Everything(ctx, command.EverythingOptions{})
			done <- err
		}()
		<-entered
		go map[string]func(){"context": cancel, "still": s.Close, "engine": e.Close}[name]()
		if err := <-done; !errors.Is(err, want) {
			t.Errorf("ending the %s gave %v", name, err)
		}
		if n := waiting(e); n != 0 {
			t.Errorf("ending the %s left %d jobs", name, n)
		}
		release()
	}
}

func waiting(e *Engine) int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.jobs.Jobs())
}
