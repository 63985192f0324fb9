package worker

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"masktrack/cmd/masktrack/internal/media"
	"masktrack/cmd/masktrack/internal/restream"
	"masktrack/cmd/masktrack/internal/site"
)

// Find implements restream.Cameras.
func (w *Worker) Find(name string) (private, exists bool) {
	c, err := w.site.Camera(name)
	return c.Private, err == nil
}

// Tap implements restream.Cameras.
func (w *Worker) Tap(stream restream.Stream) restream.Tap {
	w.streams.Add(1)
	return &tap{worker: w, Stream: stream}
}

// A tap follows a camera through its restarts, and from worker to worker.
type tap struct {
	restream.Stream
	worker *Worker
	from   origin

	frames <-chan trackedFrame // of a camera here
	relay  *media.Decoder      // of one elsewhere
	stop   func()
}

// An origin is where a camera runs: here, on a worker that restreams it at a URL, or nowhere to be reached.
type origin struct {
	camera *camera
	url    string
}

func (t *tap) Next(ctx context.Context) (frame *media.Frame, err error) {
	from, err := t.locate()
	if from != t.from {
		t.leave()
		err = errors.Join(err, t.join(from))
	}
	if t.relay != nil {
		frame, err = t.relayed(ctx)
	} else {
		select {
		case s := <-t.frames:
			defer s.close()
			frame, err = s.develop(t.View)
		case <-ctx.Done():
		}
	}
	if frame != nil {
		t.worker.streamed.Add(1)
	}
	return frame, err
}

func (t *tap) locate() (origin, error) {
	w := t.worker
	c, _ := w.site.Camera(t.Camera)
	switch here := w.running(t.Camera); {
	case here != nil:
		return origin{camera: here}, nil
	case c.Worker == nil || c.Worker.URL == w.options.URL && c.Worker.Name == w.options.Name:
		return origin{}, nil
	case c.Private && !c.Hiding:
		return origin{}, nil
	case c.Worker.RTSP == "":
		return origin{}, fmt.Errorf("worker %q has the camera, and was started without --rtsp", c.Worker.Name)
	}
	return origin{url: c.Worker.RTSP}, nil
}

func (t *tap) join(from origin) error {
	if from.camera != nil {
		t.frames, t.stop = from.camera.screen.tap(t.View)
	} else if from.url != "" {
		u, err := url.Parse(from.url + t.Path())
		if err != nil {
			return err
		}
		if token := t.worker.options.Token; token != "" {
			u.User = url.UserPassword("worker", token)
		}
		address, err := site.ParseAddress(u.String())
		if err != nil {
			return err
		}
		relay, err := media.OpenCamera(address)
		if err != nil {
			return err
		}
		t.relay, t.stop = relay, relay.Close
	}
	t.from = from
	return nil
}

// relayed returns a frame that the other worker has hidden or drawn on already.
func (t *tap) relayed(ctx context.Context) (*media.Frame, error) {
	frame, err := t.relay.Next(ctx)
	if err == nil {
		defer frame.Close()
		return frame.Copy()
	} else if ctx.Err() != nil && errors.Is(err, context.Cause(ctx)) {
		return nil, nil
	}
	err = fmt.Errorf("no stream from %s: %w", t.from.url, err)
	if _, mends := errors.AsType[*media.Loss](err); !mends {
		t.leave()
		<-ctx.Done()
	}
	return nil, err
}

func (t *tap) leave() {
	if t.stop != nil {
		t.stop()
	}
	t.from, t.frames, t.relay, t.stop = origin{}, nil, nil, nil
}

func (t *tap) Close() {
	t.leave()
	t.worker.streams.Add(-1)
}
