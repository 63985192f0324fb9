package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"reflect"
	"slices"
	"strings"
	"testing"

	"masktrack/engine/command"
	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
)

// unfiltered lets the miniature model's masks through.
const unfiltered = `{"op":"everything","quality":0,"stability":0,"nms":1,`

// slowEverything is the generator done plainly: every candidate is made whole, and then filtered.
func slowEverything(t *testing.T, s *Still, o command.EverythingOptions) (kept []Candidate) {
	var all []Candidate
	for _, click := range clickGrid(o.Grid, image.Pt(width, height)) {
		answers, err := s.Prompt(t.Context(), command.Prompt{Points: []command.Point{{X: click[0].X, Y: click[0].Y}}})
		must(t, err)
		all = append(all, answers[0].Candidates[1:]...)
	}
	slices.SortStableFunc(all, func(a, b Candidate) int { return cmp.Compare(b.Quality, a.Quality) })
	for _, c := range all {
		duplicate := func(k Candidate) bool { return boxIoU(k.Mask.Box, c.Mask.Box) > *o.NMS }
		if c.Mask != nil && c.Mask.Area >= o.MinArea && c.Quality > float32(*o.Quality) && c.Stability >= float32(*o.Stability) && !slices.ContainsFunc(kept, duplicate) {
			kept = append(kept, c)
		}
	}
	return kept
}

func TestEverythingAppliesEachFilter(t *testing.T) {
	plain, s := encode(t, start(t, Config{}, nil), 0), encode(t, start(t, Config{}, batched), 0)
	open := command.EverythingOptions{Grid: 5, Quality: new(0.0), Stability: new(0.0), NMS: new(1.0)}
	all := slowEverything(t, plain, open)
	between := func(of func(Candidate) float64) *float64 { // two neighbouring values
		var values []float64
		for _, c := range all {
			values = append(values, of(c))
		}
		slices.Sort(values)
		return new((values[len(values)*2/3-1] + values[len(values)*2/3]) / 2)
	}
	for name, change := range map[string]func(*command.EverythingOptions){
		"quality": func(o *command.EverythingOptions) {
			o.Quality = between(func(c Candidate) float64 { return float64(c.Quality) })
		},
		"stability": func(o *command.EverythingOptions) {
			o.Stability = between(func(c Candidate) float64 { return float64(c.Stability) })
		},
		"min_area": func(o *command.EverythingOptions) {
			o.MinArea = int(*between(func(c Candidate) float64 { return float64(c.Mask.Area) }))
		},
		"nms":   func(o *command.EverythingOptions) { o.NMS = new(0.7) },
		"limit": func(o *command.EverythingOptions) { o.Limit = 7 },
	} {
		t.Run(name, func(t *testing.T) {
			o := open
			change(&o)
			want := slowEverything(t, plain, o)
			want = want[:min(len(want), o.WithDefaults().Limit)]
			if len(want) == len(all) {
				t.Fatal("the filter leaves nothing out")
			}
			got, err := s.Everything(t.Context(), o)
			must(t, err)
			expectCandidates(t, got, want)
		})
	}
	if _, err := s.Everything(t.Context(), command.EverythingOptions{Grid: -1}); err == nil || !strings.Contains(err.Error(), "grid is -1") {
		t.Errorf("got %v", err)
	}
}

func TestEverythingReportsMasks(t *testing.T) {
	e := start(t, Config{}, nil)
	f := frame(t, 0, 0, unfiltered+`"grid":3,"limit":4}`, `{"op":"everything","grid":1,"quality":1}`)
	r := track(t, e.NewCamera("a"), f)
	expectStory(t, r, "reply; reply; []")
	if n := e.Stats().Frame.Items; n != 1 {
		t.Errorf("the frame was encoded %d times", n)
	}
	if line := string(r.Events[1].AppendJSON(nil)); !strings.HasSuffix(line, `"found":0,"masks":[]}`) {
		t.Errorf("with nothing found, the reply is %s", line)
	}

	var reply command.Event
	must(t, json.Unmarshal(r.Events[0].AppendJSON(nil), &reply))
	o := f.Commands[0].Options
	o.Limit = 0
	want, err := encode(t, e, 0).Everything(t.Context(), o)
	must(t, err)
	if got := reply.Findings; got.Found != len(want) || len(got.Masks) != 4 {
		t.Fatalf("the reply has %d of %d masks, want 4 of %d", len(got.Masks), got.Found, len(want))
	}
	for i, got := range reply.Findings.Masks {
		w, b := want[i], want[i].Mask.Box
		if !reflect.DeepEqual(got, command.Finding{
			Quality: w.Quality, Stability: w.Stability, Box: [4]int{b.Min.X, b.Min.Y, b.Max.X, b.Max.Y}, Area: w.Mask.Area, Mask: w.Mask.RLE(width, height),
		}) {
			t.Errorf("mask %d is not the still's", i)
		}
	}
}

func TestEverythingTracksTheBestAsFarAsThereIsRoom(t *testing.T) {
	for name, model := range map[string]func(testing.TB) string{"SAM 2.1": enginetest.Miniature, "EdgeTAM": enginetest.MiniatureEdgeTAM} {
		t.Run(name, func(t *testing.T) {
			trackTheBest(t, start(t, Config{Model: model(t), Threads: 1, MaxObjects: 4}, nil).NewCamera("a"))
		})
	}
}

func trackTheBest(t *testing.T, c *Camera) {
	r := track(t, c, frame(t, 0, 0, unfiltered+`"grid":2,"track":2}`, unfiltered+`"grid":2,"limit":2}`))
	expectStory(t, r, "reply; reply; appeared object-1; appeared object-2; [1:object-1 2:object-2]")
	tracked, best := r.Events[0].Findings, r.Events[1].Findings
	for i, o := range r.Frame.Objects {
		want, err := best.Masks[i].Mask.Mask()
		must(t, err)
		if f := tracked.Masks[i]; f.ID != o.ID || f.Name != o.Name || mask.IoU(o.Mask, want) != 1 || tracked.Note != "" {
			t.Errorf("%s is not the mask of rank %d, or the reply does not say so", o.Name, i)
		}
	}

	r = track(t, c, frame(t, 0, 1, `{"op":"drop","name":"object-1"}`, unfiltered+`"grid":2,"track":5}`, unfiltered+`"grid":1,"track":1}`))
	if got := r.Events[2].Findings; len(got.Masks) != 3 || !strings.HasPrefix(got.Note, "only the best 3 of 5 are tracked, since max-objects=4") {
		t.Errorf("%d are tracked, with the note %q", len(got.Masks), got.Note)
	}
	if got := story(r); !strings.Contains(got, "refused test line 3: all 4 objects") || !strings.HasSuffix(got, "[2:object-2 3:object-3 4:object-4 5:object-5]") {
		t.Errorf("got %s", got)
	}
}

// More cameras than the frame stores have rows look for everything, for far longer than the test lasts.
func TestEverythingLetsOtherCamerasMoveAndStopsWhenTold(t *testing.T) {
	const busy, frames = 6, 20
	e := start(t, Config{Search: whole}, nil)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var cameras []*Camera
	var pending []<-chan outcome
	for i := range busy {
		cameras = append(cameras, e.NewCamera(fmt.Sprint(i)))
		pending = append(pending, trackLater(ctx, cameras[i], frame(t, i, 0, seedBox("a", anyBox), unfiltered+`"grid":128}`)))
	}
	other := e.NewCamera("other")
	for n := int64(0); n < frames || e.Stats().Prompt.Items < 100; n++ {
		f := frame(t, 0, n)
		if n == 0 {
			f = frame(t, 0, n, seedBox("b", anyBox))
		}
		if r := track(t, other, f); len(r.Frame.Objects) != 1 {
			t.Fatalf("frame %d: %s", n, story(r))
		}
	}
	cancel()
	for i, p := range pending {
		got := <-p
		if !errors.Is(got.err, context.Canceled) {
			t.Errorf("camera %d ended with %v", i, got.err)
		}
		const refused = ": frame 0 was not tracked: context canceled; "
		expectStory(t, got.Result, "refused test line 1"+refused+"refused test line 2"+refused+"[]")
	}
	if n := waiting(e); n != 0 {
		t.Errorf("%d jobs are left", n)
	}
	expectStory(t, track(t, cameras[0], frame(t, 0, 1, unfiltered+`"grid":1,"track":1}`)), "reply; appeared object-1; [1:object-1]")
}

func TestAFaultOfTheModelRefusesOnlyEverything(t *testing.T) {
	e, m := startTrapped(t, Config{})
	m.set(func() error { return errors.New("device lost") })
	r := track(t, e.NewCamera("a"), frame(t, 0, 0, unfiltered+`"grid":1}`, seedBox("a", anyBox), unfiltered+`"grid":1}`))
	expectStory(t, r, "refused test line 1: device lost; reply a; reply; appeared a; [1:a]")
}
