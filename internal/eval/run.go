package eval

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// A Report is the outcome of a Plan.
type Report struct {
	Objects []Score `json:"objects"`

	// The means over the objects that are not excluded.
	J  float64 `json:"j"`
	F  float64 `json:"f"`
	JF float64 `json:"jf"`

	Frames       int     `json:"frames"`        // given to the engine
	WallSeconds  float64 `json:"wall_seconds"`  // with decoding and scoring
	TrackSeconds float64 `json:"track_seconds"` // from decoded frames to finished masks
	ModelSeconds float64 `json:"model_seconds"` // in the model's stages alone

	Steps []float64 `json:"step_seconds"` // each frame's part of TrackSeconds, in order
}

// A run is a Plan under way.
type run struct {
	Options
	engine *engine.Engine
	report Report
	step   func(sequence string) // follows each frame
}

// Run tracks the sequences one after another, and scores them. Progress counts the frames of them all, and may be nil.
func (p *Plan) Run(ctx context.Context, e *engine.Engine, progress func(sequence string, done, total int)) (Report, error) {
	if p.options.Results != "" {
		if err := os.MkdirAll(p.options.Results, 0o777); err != nil {
			return Report{}, err
		}
	}
	total := 0
	for _, c := range p.clips {
		total += len(c.given)
	}
	r := &run{Options: p.options, engine: e}
	r.step = func(sequence string) {
		if r.report.Frames++; progress != nil {
			progress(sequence, r.report.Frames, total)
		}
	}
	start, before := time.Now(), modelTime(e.Stats())
	for _, c := range p.clips {
		if err := r.play(ctx, c); err != nil {
			return Report{}, fmt.Errorf("sequence %s: %w", c.Name, err)
		}
	}
	r.report.WallSeconds, r.report.ModelSeconds = time.Since(start).Seconds(), (modelTime(e.Stats()) - before).Seconds()
	r.report.average(p.options.Exclude)
	return r.report, nil
}

func modelTime(s engine.Stats) time.Duration {
	return s.Frame.Spent + s.Prompt.Spent + s.Track.Spent + s.Memorize.Spent
}

// play tracks and scores one clip, and writes its result lines.
func (r *run) play(ctx context.Context, c clip) error {
	canvas, err := newCanvas(r.Canvas, c.first.Size)
	if err != nil {
		return err
	}
	camera := r.engine.NewCamera(c.Name)
	defer camera.Close()
	scores := newTally(c.Name, c.first)
	var lines []byte
	for _, n := range c.given {
		frame := engine.Frame{Number: int64(n), PTS: mask.NoPTS, Width: canvas.size.X, Height: canvas.size.Y}
		if frame.Picture, err = canvas.load(c.Frames[n]); err != nil {
			return err
		}
		if n == 0 {
			frame.Commands = canvas.fromClip(c.first).Seeds(r.ByBox)
		}
		found, err := r.track(ctx, camera, frame)
		if err != nil {
			return err
		}
		if found = canvas.toClip(found); r.Results != "" {
			lines = append(found.AppendJSON(lines), '\n')
		}
		if c.scored(n) {
			truth, err := c.Labels(n)
			if err != nil {
				return err
			}
			if err := canvas.check(c.annotation(n), truth.Size); err != nil {
				return err
			}
			scores.add(found.Objects, truth)
		}
		r.step(c.Name)
	}
	r.report.Objects = append(r.report.Objects, scores.scores...)
	if r.Results == "" {
		return nil
	}
	return os.WriteFile(filepath.Join(r.Results, c.Name+".jsonl"), lines, 0o666)
}

// track times one frame. A refused seed is an error.
func (r *run) track(ctx context.Context, camera *engine.Camera, frame engine.Frame) (mask.Frame, error) {
	start := time.Now()
	result, err := camera.Track(ctx, frame)
	took := time.Since(start).Seconds()
	r.report.TrackSeconds, r.report.Steps = r.report.TrackSeconds+took, append(r.report.Steps, took)
	for _, event := range result.Events {
		if err == nil && event.Type == command.Reply && !event.OK {
			err = errors.New(event.Error)
		}
	}
	return result.Frame, err
}

// average marks the excluded objects, and takes the means of the others.
func (r *Report) average(exclude []string) {
	var count float64
	for i, s := range r.Objects {
		if r.Objects[i].Excluded = slices.Contains(exclude, s.Name()); !r.Objects[i].Excluded {
			r.J, r.F, count = r.J+s.J, r.F+s.F, count+1
		}
	}
	r.J, r.F = r.J/count, r.F/count
	r.JF = (r.J + r.F) / 2
}
