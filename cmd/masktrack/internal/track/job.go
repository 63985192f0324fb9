package track

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"masktrack/cmd/masktrack/internal/export"
	"masktrack/cmd/masktrack/internal/footage"
	"masktrack/engine/command"
	"masktrack/zones"
)

// A job is the work on one input.
type job struct {
	*run
	footage.Input
	unusable    error   // why the input cannot be read
	name        string  // of its camera, and of its outputs
	part        string  // tells it from the other jobs that have its Path
	from        *source // nil if it has to be tracked
	search      string  // of the engine that it needs
	commands    []command.Command
	formats     []export.Format
	slots       int // how many of the engine's objects it may use
	fingerprint string
	formerly    string // the fingerprint that release 0.1 gave the same work

	scratch string // a folder that lasts as long as the work
	reel    footage.Reel
	clip    export.Clip
	counter *zones.Counter
	writing []export.Format // those of the formats that are in hand
	writers []export.Writer // for each of them, from the first result on

	fraction float64
	frames   int64 // that have been written
	files    []string
	notes    []string
	refused  bool
	damaged  bool // its file has lost frames, which only decoding it shows
}

// do tracks the input, and publishes its outputs. It may hold so many bytes of frames.
func (j *job) do(ctx context.Context, memory int) (err error) {
	if j.scratch, err = os.MkdirTemp(j.store.work, ""); err != nil {
		return err
	}
	defer os.RemoveAll(j.scratch)
	j.clip.Input, j.clip.Name, j.clip.Interval, j.clip.Scratch = j.Input, j.name, j.Interval, j.scratch
	if j.from != nil {
		return j.replay(ctx)
	}
	if j.writing = j.formats; !j.Both {
		memory = 0
	}
	j.Away = func(why string) { j.away(j, why) }
	if j.reel, err = j.Open(memory); err != nil {
		return err
	}
	defer j.close()

	switch {
	case j.Kind == footage.Still:
		err = j.segment(ctx)
	case j.Both:
		err = j.bothWays(ctx)
	default:
		err = j.forwards(ctx, j)
	}
	switch {
	case j.Kind == footage.Live && j.frames > 0: // it cannot be had again, so keep what there is
		if ctx.Err() != nil {
			err = nil
		}
		return cmp.Or(err, j.finish(), j.store.flushInPlace(j))
	case err != nil:
		return err
	}
	j.clip.Longer = j.frames == j.Frames && slices.Contains(j.formats, export.CVAT) && hasFrame(ctx, j.reel, j.frames)
	if err := j.finish(); err != nil {
		return err
	}
	return j.store.publish(j)
}

// answered implements taker.
func (j *job) answered(_ int64, events []command.Event) { j.hear(events...) }

// write adds a frame to each output.
func (j *job) write(r export.Result) error {
	if j.writers == nil {
		if err := cmp.Or(j.create(), j.startCounting()); err != nil {
			return err
		}
	}
	if err := j.count(&r); err != nil {
		return err
	}
	for i, w := range j.writers {
		if err := w.Write(r); err != nil {
			return fmt.Errorf("writing %s: %w", j.file(j.writing[i]), err)
		}
	}
	j.frames++
	return nil
}

// create starts the outputs. A camera's are written under their final names, so that a kill keeps them.
func (j *job) create() error {
	folder := j.scratch
	if j.Kind == footage.Live {
		if _, err := j.store.claim(j); err != nil {
			return err
		}
		folder = j.store.folder
	}
	for _, format := range j.writing {
		path := filepath.Join(folder, filepath.Base(j.file(format)))
		if format == kept {
			format = export.Lines
		}
		w, err := format.Create(path, &j.clip)
		if err != nil {
			return err
		}
		j.writers = append(j.writers, w)
	}
	return nil
}

// finish completes every output that it can, and returns the first error.
func (j *job) finish() (first error) {
	j.endCounting()
	for i, w := range j.writers {
		if err := w.Finish(); err != nil && first == nil {
			first = fmt.Errorf("writing %s: %w", j.file(j.writing[i]), err)
		}
	}
	return first
}

func (j *job) close() {
	for _, w := range j.writers {
		w.Close()
	}
	if j.reel != nil {
		j.reel.Close()
	}
	j.reel, j.writers = nil, nil // a run may have thousands of jobs
}
