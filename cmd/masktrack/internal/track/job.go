package track

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"masktrack/cmd/masktrack/internal/export"
	"masktrack/cmd/masktrack/internal/footage"
	"masktrack/cmd/masktrack/internal/media"
	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/internal/scale"
)

// A job is the work on one input.
type job struct {
	*run
	footage.Input
	unusable    error  // why the input cannot be read
	name        string // of its camera, and of its outputs
	search      string // of the engine that it needs
	commands    []command.Command
	formats     []export.Format
	slots       int // how many of the engine's objects it may use
	fingerprint string

	reel    footage.Reel
	scaler  scale.Scaler
	writers []export.Writer // for each of the formats

	fraction float64
	frames   int64 // that have been written
	files    []string
	notes    []string
	refused  bool
}

// do tracks the input, and publishes its outputs. It may hold so many bytes of frames.
func (j *job) do(ctx context.Context, memory int) error {
	work, err := os.MkdirTemp(j.store.work, "")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if !j.Both {
		memory = 0
	}
	if j.reel, err = j.Open(memory); err != nil {
		return err
	}
	defer j.reel.Close()
	for _, format := range j.formats {
		w, err := format.Create(filepath.Join(work, j.file(format)), j.Input, j.Interval)
		if err != nil {
			return err
		}
		defer w.Close()
		j.writers = append(j.writers, w)
	}
	defer func() { j.reel, j.writers, j.scaler = nil, nil, scale.Scaler{} }() // a run may have thousands of jobs

	var lost error
	switch {
	case j.Kind == footage.Still:
		err = j.segment(ctx)
	case j.Both:
		err = j.bothWays(ctx, work)
	default:
		err = j.forwards(ctx, j.write)
	}
	if j.Kind == footage.Live && j.frames > 0 { // it cannot be had again, so keep what there is
		if ctx.Err() == nil {
			lost = err
		}
	} else if err != nil {
		return err
	}
	for i, w := range j.writers {
		if err := w.Finish(); err != nil {
			return fmt.Errorf("writing %s: %w", j.file(j.formats[i]), err)
		}
	}
	return errors.Join(lost, j.store.publish(j, work))
}

func (j *job) write(r export.Result) error {
	for i, w := range j.writers {
		if err := w.Write(r); err != nil {
			return fmt.Errorf("writing %s: %w", j.file(j.formats[i]), err)
		}
	}
	j.frames++
	return nil
}

// forwards tracks each frame in order, and hands over its result.
func (j *job) forwards(ctx context.Context, take func(export.Result) error) error {
	var queue command.Queue
	for _, c := range j.commands {
		j.hear(c.Reply(queue.Add(c)))
	}
	camera := j.newCamera()
	defer camera.Close()
	watch := lookout{job: j}
	var n int64
	for ; j.Frames == 0 || n < j.Frames; n++ {
		picture, err := j.reel.Frame(ctx, n)
		if lost, ok := errors.AsType[footage.Lost](err); ok {
			j.notes = append(j.notes, lost.Signs)
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return atFrame(n, err)
		}
		arrival := time.Now()
		frame, err := watch.look(ctx, j.frame(n, picture, queue.Due(n, picture.PTS)))
		if err != nil {
			return atFrame(n, err)
		}
		tracked, err := camera.Track(ctx, frame)
		if err != nil {
			return atFrame(n, err)
		}
		watch.review(tracked)
		j.hear(tracked.Events...)
		if j.Kind == footage.Live {
			tracked.Frame.UTC = arrival
		}
		if err := take(export.Result{Frame: tracked.Frame, Candidates: export.Found(tracked.Events), Picture: picture}); err != nil {
			return err
		}
		j.advance(j, 1, j.position(n))
	}
	if n == 0 {
		return errors.New("it has no frames")
	}
	for _, c := range queue.Drain() {
		j.hear(c.Reply(fmt.Errorf("the input ended before the frame that is meant: its last is frame %d", n-1)))
	}
	return nil
}

// position is how far through its work a job is, on frame n going forwards. The way back is taken to be as long.
func (j *job) position(n int64) float64 {
	fraction := j.reel.Position()
	if j.Frames > 0 {
		fraction = max(fraction, float64(n+1)/float64(j.Frames))
	}
	if j.Both {
		fraction /= 2
	}
	return min(fraction, 0.99)
}

func (j *job) newCamera() *engine.Camera {
	camera, options := j.engine.NewCamera(j.name), j.Camera
	options.Lasting = j.Kind == footage.Live
	camera.SetOptions(options)
	return camera
}

func (j *job) frame(n int64, picture *media.Frame, commands []command.Command) engine.Frame {
	return engine.Frame{
		Number: n, PTS: picture.PTS, Width: picture.Width, Height: picture.Height,
		Picture: scale.Picture{Source: picture.Source, Scaler: &j.scaler}, Commands: commands,
	}
}

func atFrame(n int64, err error) error {
	if n == 0 {
		return err
	}
	return fmt.Errorf("at frame %d: %w", n, err)
}
