package worker

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"masktrack/cmd/masktrack/internal/media"
	"masktrack/cmd/masktrack/internal/restream"
	"masktrack/cmd/masktrack/internal/site"
)

const (
	snapshotWidth   = 960
	snapshotBacklog = 8 // of one camera, in the making; each holds a frame
	snapshotTimeout = time.Minute
)

// A photographer makes a camera's snapshots, each on a goroutine of its own, so that the camera never waits for one.
type photographer struct{ busy atomic.Int32 }

// shoot only borrows the frame.
func (p *photographer) shoot(s trackedFrame, log *slog.Logger) site.Snapshot {
	if p.busy.Load() >= snapshotBacklog {
		return site.Snapshot{}
	}
	s, err := s.share()
	if err != nil {
		return site.Snapshot{}
	}
	p.busy.Add(1)
	made := make(chan []byte, 1)
	go func() {
		defer p.busy.Add(-1)
		jpeg, err := s.snapshot()
		if err != nil {
			log.Warn("an event goes without its snapshot", "error", err)
		}
		made <- jpeg
	}()
	return site.Snapshot{JPEG: made, Hidden: s.private}
}

// snapshot closes the frame.
func (s trackedFrame) snapshot() ([]byte, error) {
	frame, err := s.develop(restream.Overlay)
	s.close()
	if err != nil {
		return nil, err
	}
	defer frame.Close()
	_, size := fit(frame.Size(), snapshotWidth)
	encoder, err := media.OpenJPEG(size)
	if err != nil {
		return nil, err
	}
	defer encoder.Close()
	ctx, cancel := context.WithTimeout(context.Background(), snapshotTimeout)
	defer cancel()
	return encoder.Encode(ctx, frame)
}
