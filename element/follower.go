package element

import (
	"context"
	"errors"
	"fmt"
	"image"
	"sync"

	"masktrack/element/internal/dispatch"
	"masktrack/element/internal/meta"
	"masktrack/engine"
	"masktrack/engine/mask"
	"masktrack/internal/scale"
	"masktrack/overlay"
)

// A follower takes one stream's frames through the engine. Only close may be called from another goroutine.
type follower struct {
	tracker *tracker
	place   *dispatch.Camera
	scaler  scale.Scaler
	next    int64 // the next frame's number

	mu     sync.Mutex
	run    *run
	camera *engine.Camera // nil until the first frame, which fixes its name
	name   string
}

// follow tracks a frame, and attaches the result to its buffer, which must be writable.
func (f *follower) follow(ctx context.Context, it item) error {
	t := f.tracker
	if !t.gate.Wait(ctx) {
		return ctx.Err()
	}
	if err := f.open(ctx); err != nil {
		return err
	}
	size := it.format.Size()
	frame := engine.Frame{
		Number: f.next, PTS: mask.NoPTS, Width: size.X, Height: size.Y, Picture: picture{it, &f.scaler},
	}
	f.next++
	if pts, ok := it.segment.StreamTime(it.buffer); ok {
		frame.PTS = pts
	}
	commands, refusals := f.place.Due(frame.Number, frame.PTS)
	t.announce(refusals)
	frame.Commands = commands
	result, err := f.track(ctx, it, frame)
	t.announce(result.Events)
	if err != nil {
		return fmt.Errorf("camera %q, frame %d: %w", f.name, frame.Number, err)
	}
	if len(result.Frame.Objects) > 0 {
		f.run.seeded.Store(true)
	}
	meta.Write(it.buffer, result.Frame)
	return nil
}

// track refuses the commands of a buffer that cannot be read. The engine would accept them before it tried to read it.
func (f *follower) track(ctx context.Context, it item, frame engine.Frame) (engine.Result, error) {
	if len(frame.Commands) > 0 {
		if err := it.format.Read(it.buffer, func(overlay.Picture) error { return nil }); err != nil {
			var result engine.Result
			for _, c := range frame.Commands {
				reply := c.Reply(fmt.Errorf("frame %d was not tracked: %w", frame.Number, err))
				reply.Camera, reply.Frame = f.name, new(frame.Number)
				result.Events = append(result.Events, reply)
			}
			return result, err
		}
	}
	return f.camera.Track(ctx, frame)
}

func (f *follower) open(ctx context.Context) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.camera != nil || ctx.Err() != nil { // ctx is done before close is called
		return ctx.Err()
	}
	if f.run = f.tracker.run.Load(); f.run == nil {
		return errors.New("video arrived before the model was loaded")
	}
	var err error
	if f.name, err = f.place.Begin(); err != nil {
		return err
	}
	f.camera = f.run.engine.NewCamera(f.name)
	f.run.sawFrame.Store(true)
	return nil
}

// close gives the camera's object slots back to the engine.
func (f *follower) close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.camera != nil {
		f.camera.Close()
	}
}

// A picture lets the engine read a buffer, which is mapped only if it does.
type picture struct {
	item
	scaler *scale.Scaler
}

// Scale implements engine.Picture.
func (p picture) Scale(dst []byte, width, height int, region image.Rectangle) error {
	return p.format.Read(p.buffer, func(pic overlay.Picture) error {
		source := scale.Source{Picture: pic}
		source.CositedX, source.CositedY = p.format.Cosited()
		return p.scaler.Scale(dst, image.Pt(width, height), source, region)
	})
}
