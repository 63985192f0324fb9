package footage

import (
	"fmt"
	"io"
	"time"

	"masktrack/cmd/masktrack/internal/media"
	"masktrack/engine/mask"
)

// Lost is the io.EOF of a video whose times suggest that frames are missing. GStreamer passes over damage in silence.
type Lost struct{ Signs string }

func (l Lost) Error() string { return l.Signs }

func (Lost) Unwrap() error { return io.EOF }

// A gap is at least this many frames long. Recorders drop a frame or two, and vary their rates, as a matter of course.
const gapFrames = 5

// gaps are the stretches of a video that no frame covers.
type gaps struct {
	frames       int64         // seen so far
	last, step   time.Duration // when the last of them starts, and how long it is expected to last, or 0
	count        int
	first, total time.Duration
}

// see takes the frames in order, and ignores those that are decoded again.
func (g *gaps) see(n int64, f *media.Frame) {
	if n != g.frames {
		return
	}
	end := g.last + g.step
	if gap := f.PTS - end; g.step > 0 && gap >= gapFrames*g.step {
		if g.count++; g.count == 1 {
			g.first = end
		}
		g.total += gap
	}
	g.step = 0
	if n > 0 && g.last != mask.NoPTS && f.PTS != mask.NoPTS {
		g.step = max(f.Duration(), f.PTS-g.last) // at a variable rate, some decoders state far too short a duration
	}
	g.frames, g.last = n+1, f.PTS
}

func (g *gaps) String() string {
	where := fmt.Sprintf("from %.1f s", g.first.Seconds())
	if g.count > 1 {
		where = fmt.Sprintf("in %d places, the first at %.1f s", g.count, g.first.Seconds())
	}
	return fmt.Sprintf("frames are missing for %.1f s %s: the file is damaged, or was recorded with gaps", g.total.Seconds(), where)
}

// earlyEnd says why a video has ended well before its stated length, or is empty.
func (v *video) earlyEnd() string {
	const slack = 2 * time.Second
	reached, isKnown := v.decoder.Reached()
	cause := "is cut short, or its sound is longer"
	switch {
	case v.pts == mask.NoPTS || max(v.pts, reached)+slack >= v.duration || v.input.Missing > 0:
		return ""
	case isKnown:
		cause = "is damaged or cut short"
	case v.input.sized: // so it is whole, and its sound is longer
		return ""
	}
	return fmt.Sprintf("the last frame is at %.1f s of a stated %.1f s: the file %s", v.pts.Seconds(), v.duration.Seconds(), cause)
}
