package restream

import (
	"context"
	"image"
	"log/slog"
	"time"

	"masktrack/cmd/masktrack/internal/media"
	"masktrack/engine/mask"
	"masktrack/overlay"
)

const (
	silence       = 3 * time.Second // with no frame, before black is shown
	blackInterval = 200 * time.Millisecond
)

// unknownSize is that of the black before a camera's first frame.
var unknownSize = image.Rect(0, 0, 640, 360)

// pump moves frames until ctx is done. While none come it sends black, so that viewers stay, and take no old picture for
// the present.
func pump(ctx context.Context, from Tap, to *media.Feed, log *slog.Logger) {
	var black blackFrame
	defer black.close()
	said := ""
	for last := time.Now(); ctx.Err() == nil; {
		soon, cancel := context.WithTimeout(ctx, blackInterval)
		frame, err := from.Next(soon)
		cancel()
		if frame != nil {
			last, said, err = time.Now(), "", black.match(frame)
		} else if time.Since(last) >= silence && ctx.Err() == nil {
			frame = black.copy()
		}
		if err != nil && err.Error() != said {
			said = err.Error()
			log.Warn("a restream has no video", "error", said)
		}
		if frame != nil {
			to.Write(frame)
		}
	}
}

// A blackFrame has the camera's size and format, so that viewers' decoders notice no change.
type blackFrame struct{ frame *media.Frame }

func (b *blackFrame) match(like *media.Frame) (err error) {
	if b.frame != nil && b.frame.Size() == like.Size() {
		return nil
	}
	b.close()
	if b.frame, err = like.Copy(); err == nil {
		b.frame.PTS = mask.NoPTS
		new(overlay.Painter).Hide(b.frame.Picture, mask.Frame{}, overlay.Privacy{Cover: overlay.Blackout})
	}
	return err
}

// copy is nil only if memory that has just been made cannot be read.
func (b *blackFrame) copy() (frame *media.Frame) {
	if b.frame == nil {
		b.frame, _ = media.FromImage(image.NewRGBA(unknownSize))
	}
	if b.frame != nil {
		frame, _ = b.frame.Copy()
	}
	return frame
}

func (b *blackFrame) close() {
	if b.frame != nil {
		b.frame.Close()
	}
}
