package export

import (
	"slices"

	"masktrack/engine/mask"
)

// longestHold is how many frames back the time of a held line's masks is looked for.
const longestHold = 4096

// Origins gives masks back to the frames that they were found on. A live pipeline passes a frame on before the model has
// finished with it, so its masks are first seen in the held line of a later one. The zero value is ready for a camera's lines.
type Origins struct {
	recent []mask.Frame // only their numbers, times and sizes
	next   int64        // the first frame that may yet have masks
}

// Of returns the frame that a line has the masks of, if they are news and the lines have told of that frame.
func (o *Origins) Of(line mask.Frame) (_ mask.Frame, ok bool) {
	o.recent = append(o.recent[max(0, len(o.recent)-longestHold):], mask.Frame{Number: line.Number, PTS: line.PTS, UTC: line.UTC, Width: line.Width, Height: line.Height})
	if line.State == mask.Held {
		i, known := slices.BinarySearchFunc(o.recent, line.TrackedFrame, func(f mask.Frame, n int64) int { return int(f.Number - n) })
		if !known || o.recent[i].Width != line.Width || o.recent[i].Height != line.Height {
			return line, false
		}
		line.Number, line.PTS, line.UTC, line.State, line.Age = line.TrackedFrame, o.recent[i].PTS, o.recent[i].UTC, mask.Tracked, 0
	}
	if line.State != mask.Tracked || line.Number < o.next {
		return line, false
	}
	o.next = line.Number + 1
	return line, true
}
