package track

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"masktrack/cmd/masktrack/internal/footage"
	"masktrack/cmd/masktrack/internal/media"
	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/engine/mask"
	"masktrack/internal/driver"
)

// A feed gives a job's frames to a driver.Camera one at a time, and is its Host.
type feed struct {
	job      *job
	camera   *driver.Camera
	settings driver.Settings
	next     int64

	mu      sync.Mutex
	events  []command.Event // these two are of the frame in hand
	full    bool
	failure error
}

// A tracked is a frame that has been through the model. Until its Ticket is collected, it may gain objects.
type tracked struct {
	*driver.Ticket
	events []command.Event
	full   bool // something that follow found had no slot
}

// startFeed starts a camera with no objects. It keeps no history, since no command comes late.
func (j *job) startFeed(finding driver.Finding) *feed {
	f := &feed{job: j, settings: driver.Settings{Options: j.Camera, Finding: finding}}
	f.settings.Lasting = j.Kind == footage.Live
	f.camera = driver.Start(j.name, f)
	return f
}

func (f *feed) close() {
	f.camera.Close()
	<-f.camera.Done()
}

// A handle is a media.Frame as the driver holds it.
type handle struct{ *media.Frame }

func (h handle) Release() { h.Close() }

// track numbers a frame, and waits for the model to take it with some commands. The picture is only borrowed.
func (f *feed) track(ctx context.Context, frame driver.Frame, picture *media.Frame, commands []command.Command) (tracked, error) {
	shared, err := picture.Share()
	if err != nil {
		return tracked{}, err
	}
	frame.Number, frame.PTS, frame.Running, frame.Picture = f.next, picture.PTS, mask.NoPTS, handle{shared}
	f.next++
	commands = slices.Clone(commands)
	for i := range commands {
		commands[i].Frame, commands[i].PTS = nil, nil // going backwards, the driver's numbers are not the input's
	}
	ticket := f.camera.Submit(frame, f.settings, func() []command.Command { return commands })
	err = ticket.Await(ctx)

	f.mu.Lock()
	defer f.mu.Unlock()
	t := tracked{ticket, f.events, f.full}
	f.events, f.full = nil, false
	return t, cmp.Or(f.failure, err)
}

// lookLast gives the last frame a look of its own.
func (f *feed) lookLast(ctx context.Context, ticket *driver.Ticket) (full bool, err error) {
	err = ticket.LookLast(ctx)
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.full, cmp.Or(f.failure, err)
}

// objects tracks a frame on a feed with no look-back. The list is the caller's own.
func (f *feed) objects(ctx context.Context, picture *media.Frame, commands []command.Command) (mask.Frame, []command.Event, error) {
	t, err := f.track(ctx, driver.Frame{}, picture, commands)
	if err != nil {
		return mask.Frame{}, nil, err
	}
	result, err := t.Collect(ctx)
	result.Objects = slices.Clone(result.Objects)
	return result, t.events, err
}

// Open implements driver.Host.
func (f *feed) Open(context.Context) (driver.Model, error) {
	return f.job.engine.NewCamera(f.job.name), nil
}

// Announce implements driver.Host.
func (f *feed) Announce(events []command.Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.events = append(f.events, events...)
}

// Warn implements driver.Host. A look that fails for follow fails the input.
func (f *feed) Warn(err error) {
	if !errors.Is(err, engine.ErrFull) {
		f.Fail(err)
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.full = true
}

// Fail implements driver.Host. It keeps only the cause, since the job names its input and frame itself.
func (f *feed) Fail(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.failure = cmp.Or(f.failure, errors.Unwrap(err), err)
}
