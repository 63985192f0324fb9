package track

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"time"

	"masktrack/cmd/masktrack/internal/export"
	"masktrack/cmd/masktrack/internal/footage"
	"masktrack/engine/mask"
)

// slack is how far apart a line's time and its frame's may be, as in maskcombine. Matroska rounds to a millisecond.
const slack = 2 * time.Millisecond

// An aligner finds the frame of a video that each line is of: by time where both have one, and otherwise by number.
type aligner struct {
	reel      footage.Reel
	fromStart bool
	first     mask.Frame // the first line

	origin           time.Duration // of the video's first frame
	next, placed     int64         // the first frame that no line has passed, and the latest that has one
	ended            bool
	between, outside int64 // lines that have no frame: within the video's time, and before or after it
}

// place gives a result its picture, and the number that that has in the video. It reports whether there is one.
func (a *aligner) place(ctx context.Context, r *export.Result) (bool, error) {
	for ; !a.ended; a.next++ {
		picture, err := a.reel.Frame(ctx, a.next)
		if a.ended = errors.Is(err, io.EOF); a.ended {
			break
		} else if err != nil {
			return false, atFrame(a.next, err)
		}
		if a.next == 0 {
			a.origin = picture.PTS
		}
		near := slack
		if d := picture.Duration(); d > 0 {
			near = min(near, d/2)
		}
		switch order := a.compare(r.Frame, picture.PTS, near); {
		case order > 0:
			continue
		case order < 0 && a.next > 0:
			a.between++
			return false, nil
		case order < 0:
			a.outside++
			return false, nil
		case picture.Size() != image.Pt(r.Width, r.Height):
			return false, fmt.Errorf("frame %d is %dx%d in the lines, but %dx%d in the video", r.Number, r.Width, r.Height, picture.Width, picture.Height)
		}
		r.Number, r.Picture, a.placed = a.next, picture, a.next
		a.next++
		return true, nil
	}
	a.outside++
	return false, nil
}

// compare says whether a line is before the next frame, of it, or after it.
func (a *aligner) compare(line mask.Frame, pts, near time.Duration) int {
	number, gap := line.Number, line.PTS-pts
	if a.fromStart {
		number, gap = number-a.first.Number, gap-(a.first.PTS-a.origin)
	}
	switch {
	case line.PTS == mask.NoPTS || pts == mask.NoPTS:
		return cmp.Compare(number, a.next)
	case gap.Abs() <= near:
		return 0
	}
	return cmp.Compare(gap, 0)
}
