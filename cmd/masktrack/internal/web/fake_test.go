package web

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	"image/jpeg"
	"slices"
	"strings"
	"sync"

	"masktrack/cmd/masktrack/internal/alert"
	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// A fake is a Site and a Worker whose cameras show a black 640x480 picture, and go on a frame only when a test says so.
type fake struct {
	mu       sync.Mutex
	url      string
	health   Health
	cameras  []Camera
	lists    int       // how often all of them were asked for
	added    NewCamera // the latest
	changed  Change    // likewise
	jpeg     []byte    // in place of black
	frame    int64
	playing  bool // each picture is of a new frame
	objects  []mask.Object
	refusal  error // of every command
	commands []command.Command
	seeded   int            // the last id that a seed was given
	asked    map[string]int // for pictures
	readers  map[*func([]byte)]string
	hold     chan struct{} // commands, uploads and new cameras wait for it, unless it is nil
	held     int
	masks    []*mask.Mask
	uploaded image.Point
	alerts   []alert.Alert // the oldest first
}

func newFake(worker string, cameras ...string) *fake {
	f := &fake{health: Health{Worker: worker, Ready: true}, asked: map[string]int{}, readers: map[*func([]byte)]string{}}
	for _, name := range cameras {
		f.cameras = append(f.cameras, Camera{ID: name, Name: name, HasVideo: true, State: Running, Worker: worker})
	}
	return f
}

func (f *fake) with(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
}

// peek reads something of a fake.
func peek[T any](f *fake, read func() T) (value T) {
	f.with(func() { value = read() })
	return value
}

func (f *fake) placed(c Camera) Camera {
	if c.Worker == f.health.Worker {
		c.WorkerURL = f.url
	}
	return c
}

func (f *fake) Cameras(context.Context) (all []Camera, _ error) {
	f.with(func() {
		f.lists++
		for _, c := range f.cameras {
			all = append(all, f.placed(c))
		}
	})
	return all, nil
}

func (f *fake) Camera(name string) (c Camera, err error) {
	err = f.change(name, func(i int) { c = f.placed(f.cameras[i]) })
	return c, err
}

func (f *fake) change(name string, do func(i int)) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	i := slices.IndexFunc(f.cameras, func(c Camera) bool { return c.Name == name })
	if i < 0 {
		return fmt.Errorf("camera %q is %w", name, ErrNotFound)
	}
	do(i)
	return nil
}

func (f *fake) AddCamera(ctx context.Context, n NewCamera) (Camera, error) {
	f.wait(ctx)
	if !strings.HasPrefix(n.Address, "rtsp://") {
		return Camera{}, fmt.Errorf("%w address", ErrInvalid)
	}
	if f.change(n.Name, func(int) {}) == nil {
		return Camera{}, ErrExists
	}
	c := Camera{ID: n.Name, Name: n.Name, Follow: n.Follow, Private: n.Private, State: Running, Worker: f.Health().Worker}
	f.with(func() { f.cameras, f.added = append(f.cameras, c), n })
	return c, nil
}

func (f *fake) RemoveCamera(_ context.Context, name string) error {
	return f.change(name, func(i int) { f.cameras = slices.Delete(f.cameras, i, i+1) })
}

func (f *fake) ChangeCamera(_ context.Context, name string, to Change) (refusal error) {
	err := f.change(name, func(i int) {
		c := &f.cameras[i]
		if private := *cmp.Or(to.Private, &c.Private); c.Private && !private {
			refusal = ErrPrivate
		} else {
			c.Name, c.Follow, c.Private, f.changed = *cmp.Or(to.Name, &c.Name), *cmp.Or(to.Follow, &c.Follow), private, to
		}
	})
	return cmp.Or(err, refusal)
}

func (f *fake) wait(ctx context.Context) {
	if hold := peek(f, func() chan struct{} { f.held++; return f.hold }); hold != nil {
		select {
		case <-hold:
		case <-ctx.Done():
		}
	}
	f.with(func() { f.held-- })
}

func (f *fake) Command(ctx context.Context, c command.Command) (reply command.Event, err error) {
	f.wait(ctx)
	err = f.change(c.Camera, func(int) {
		f.commands = append(f.commands, c)
		if reply = c.Reply(f.refusal); reply.OK && c.Op == command.Seed && c.Name == "" {
			f.seeded++
			reply.ID, reply.Name = f.seeded, fmt.Sprint("object-", f.seeded)
		}
	})
	return reply, err
}

func (f *fake) Subscribe(camera string, results bool, line func([]byte)) (func(), error) {
	f.with(func() { f.readers[&line] = fmt.Sprintf("%s %t", camera, results) })
	return func() { f.with(func() { delete(f.readers, &line) }) }, nil
}

func (f *fake) publish(line string) {
	f.with(func() {
		for reader := range f.readers {
			(*reader)([]byte(line))
		}
	})
}

var black = sync.OnceValue(func() []byte {
	var data bytes.Buffer
	_ = jpeg.Encode(&data, image.NewGray(image.Rect(0, 0, 160, 120)), nil)
	return data.Bytes()
})

func (f *fake) Picture(_ context.Context, camera string, _ int, have int64) (p Picture, err error) {
	err = f.change(camera, func(int) {
		if f.playing {
			f.frame++
		}
		if f.asked[camera]++; have != f.frame {
			result := mask.Frame{Camera: camera, Number: f.frame, Width: 640, Height: 480, State: mask.Tracked, Objects: f.objects}
			p = Picture{black(), result.AppendJSON(nil)}
			if f.jpeg != nil {
				p.JPEG = f.jpeg
			}
		}
	})
	return p, err
}

func (f *fake) Everything(ctx context.Context, picture *image.RGBA) ([]*mask.Mask, error) {
	f.wait(ctx)
	return peek(f, func() []*mask.Mask { f.uploaded = picture.Rect.Size(); return slices.Clone(f.masks) }), nil
}

func (f *fake) Health() Health { return peek(f, func() Health { return f.health }) }

func block(x0, y0, x1, y1 int) *mask.Mask {
	return mask.New(image.Rect(x0, y0, x1, y1), bytes.Repeat([]byte{1}, (x1-x0)*(y1-y0)))
}
