package footage

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"masktrack/cmd/masktrack/internal/media"
	"masktrack/internal/address"
)

// patience is how long a camera may take to send its first frame.
const patience = 20 * time.Second

var (
	// plainAddress matches a host and a path, up to the query or the first part of the path that holds a setting.
	plainAddress = regexp.MustCompile(`^(\w+://)?(\[[\w:.%]+\]|[\pL\pN._-]*)(:\d+)?(/[\pL\pN._-]*)*(/|\?|$)`)
	unsafeInName = regexp.MustCompile(`[^\pL\pN._]+`)
)

func findCamera(a address.Address) Input {
	label := strings.TrimRight(plainAddress.FindString(a.String()), "/?")
	place := label[strings.Index(label, "/")+1:]
	return Input{Kind: Live, Label: label, Stem: strings.Trim(unsafeInName.ReplaceAllString(place, "-"), "-"), address: a}
}

// A camera is the Reel of a live stream. Whatever number is asked for, it gives the newest frame.
type camera struct {
	decoder *media.Decoder
	away    func(why string)
	begun   bool
	slot
}

func openCamera(in Input) (Reel, error) {
	decoder, err := media.OpenCamera(in.address)
	if err != nil {
		return nil, err
	}
	return &camera{decoder: decoder, away: in.Away}, nil
}

// Frame waits for ever for a camera that has once sent a frame. One that never has may have a mistake in its address.
func (c *camera) Frame(ctx context.Context, _ int64) (*media.Frame, error) {
	why := fmt.Errorf("the camera has sent no frame for %v", patience)
	if !c.begun {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
	}
	for c.empty(); ; {
		f, err := c.hold(c.decoder.Next(ctx))
		if loss, ok := errors.AsType[*media.Loss](err); ok && (c.begun || !loss.Refused) {
			if c.away != nil && loss.Reason != why.Error() {
				c.away(loss.Reason)
			}
			why = loss
			continue
		} else if !c.begun && errors.Is(err, context.DeadlineExceeded) {
			return nil, why
		}
		c.begun = c.begun || err == nil
		return f, err
	}
}

func (c *camera) Position() float64 { return 0 }

func (c *camera) Len() int64 { return 0 }

func (c *camera) Close() {
	c.empty()
	c.decoder.Close()
}

// A slot owns the frame that a Reel has lent.
type slot struct{ frame *media.Frame }

func (s *slot) hold(f *media.Frame, err error) (*media.Frame, error) {
	s.frame = f
	return f, err
}

func (s *slot) empty() {
	if s.frame != nil {
		s.frame.Close()
		s.frame = nil
	}
}
