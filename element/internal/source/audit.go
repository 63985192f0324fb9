package source

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"masktrack/element/internal/gstc"
	"masktrack/internal/container"
)

// A gap is at least this many frames long. Recorders drop a frame or two, and vary their rates, as a matter of course.
const gapFrames = 5

// damage is the error for a file that has lost frames. Those that it still has have been given.
type damage string

func (d damage) Error() string { return string(d) }

func cutShort(missing int64) error {
	return fmt.Errorf("the file is cut short: at least its last %d bytes are missing", missing)
}

// An audit compares what comes out of a file's decoder with what the file holds and states. GStreamer passes over damage
// in silence.
type audit struct {
	container.Facts
	seeking atomic.Int32 // seeks that are under way or done, after which the frames say nothing of the whole

	mu      sync.Mutex
	demuxer string
	stream  string        // the id of the video that the packets are of
	pending []packet      // that no frame has reached yet, by time
	reached time.Duration // by any of the file's streams
	failure error         // that the decoder met in a file that was known to be damaged

	frames     int
	last, step time.Duration // when the latest frame starts, and how long it is expected to last, or 0
	undecoded  tally         // of frames
	gaps       tally         // of stretches that no frame covers
	gapTime    time.Duration
}

// A packet is an encoded frame.
type packet struct {
	at     time.Duration
	size   int
	spoilt bool // it is all zeros, or too short
}

type tally struct {
	count int
	first time.Duration
}

func (t *tally) add(n int, at time.Duration) {
	if t.count == 0 {
		t.first = at
	}
	t.count += n
}

func isZeros(data []byte) bool { return len(data) >= 8 && len(bytes.TrimLeft(data, "\x00")) == 0 }

func (a *audit) meet(demuxer string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.demuxer = demuxer
}

func (a *audit) reach(at, duration time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.reached = max(a.reached, at+max(duration, 0))
}

func (a *audit) expect(p packet, stream func() string) {
	const placeholder = 12 // bytes: some codecs say "as before" in so few, and their decoders give no frame for that
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.stream == "" {
		a.stream = stream()
	}
	if p.at != gstc.NoTime && (p.size > placeholder || p.spoilt) && a.seeking.Load() == 0 {
		i, _ := slices.BinarySearchFunc(a.pending, p.at, func(p packet, at time.Duration) int { return cmp.Compare(p.at, at) })
		a.pending = slices.Insert(a.pending, i, p)
	}
}

// see takes the decoded frames in order.
func (a *audit) see(at, duration time.Duration) {
	const rounding = time.Millisecond
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.frames++; at == gstc.NoTime {
		a.pending, a.last, a.step = nil, at, 0
		return
	}
	before := func(t time.Duration) int {
		i, _ := slices.BinarySearchFunc(a.pending, t, func(p packet, t time.Duration) int { return cmp.Compare(p.at, t) })
		return i
	}
	a.passOver(a.pending[:before(at-rounding)], gapFrames)
	a.pending = a.pending[before(at+rounding):]
	end := a.last + a.step
	if gap := at - end; a.step > 0 && gap >= gapFrames*a.step {
		a.gaps.add(1, end)
		a.gapTime += gap
	}
	if a.step = 0; a.frames > 1 && a.last != gstc.NoTime {
		a.step = max(duration, at-a.last) // at a variable rate, some decoders state far too short a duration
	}
	a.last = at
}

// passOver counts packets that gave no frame. A few such are usual: second fields, frames that are only referred to, and
// those before the first key frame.
func (a *audit) passOver(packets []packet, least int) {
	packets = slices.DeleteFunc(slices.Clone(packets), func(p packet) bool { return a.frames > 1 && p.at <= a.last })
	if len(packets) >= least && a.frames > 1 || slices.ContainsFunc(packets, func(p packet) bool { return p.spoilt }) {
		a.undecoded.add(len(packets), packets[0].at)
	}
}

// excuses keeps the error of a file that is known to be damaged, if some of its video has been read.
func (a *audit) excuses(err error) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.stream == "" || a.Missing == 0 && !a.BlankTail || a.seeking.Load() > 0 {
		return false
	}
	a.failure = cmp.Or(a.failure, err)
	return true
}

// conclude is given the file's stated length, and the id of the stream that was decoded. A note is of what a recorder that
// pauses leaves too.
func (a *audit) conclude(stated time.Duration, decoded *string) (notes []string, err error) {
	const lastFrames = 3
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case a.seeking.Load() > 0:
		return nil, nil
	case a.frames == 0:
		return nil, cmp.Or(a.failure, errors.New("it has no frames"))
	case a.Missing > 0:
		return nil, damage(cutShort(a.Missing).Error())
	}
	a.frames++ // the end takes the place of one
	a.passOver(a.pending, lastFrames)
	if a.gaps.count > 0 {
		where := fmt.Sprintf("from %.1f s", a.gaps.first.Seconds())
		if a.gaps.count > 1 {
			where = fmt.Sprintf("in %d places, the first at %.1f s", a.gaps.count, a.gaps.first.Seconds())
		}
		notes = append(notes, fmt.Sprintf("frames are missing for %.1f s %s: the file is damaged, or was recorded with gaps", a.gapTime.Seconds(), where))
	}

	// An MP4's length may be that of a track that is not read, and other containers' are guesses.
	exact := stated > 0 && slices.Contains([]string{"matroskademux", "avidemux", "flvdemux", "asfdemux"}, a.demuxer)
	short := stated - max(a.reached, a.last+a.step)
	early := fmt.Sprintf("the last frame is at %.1f s of a stated %.1f s", a.last.Seconds(), stated.Seconds())
	switch {
	case a.undecoded.count > 0 && decoded != nil && *decoded == a.stream:
		return notes, damage(fmt.Sprintf("the file is damaged: %d of its frames cannot be decoded, the first at %.1f s", a.undecoded.count, a.undecoded.first.Seconds()))
	case a.BlankTail && (a.demuxer != "matroskademux" || !exact || short > a.step/2): // a whole one may end in padding
		return notes, damage("the file is damaged: its end is only zeros, as after a power cut")
	case a.failure != nil:
		return notes, damage("the file is damaged: " + a.failure.Error())
	case a.last == gstc.NoTime || short <= max(2*time.Second, 2*a.step) || a.demuxer == "qtdemux":
		return notes, nil
	case exact:
		return notes, damage(early + ": the file is damaged or cut short")
	}
	return append(notes, early+": the file may be cut short"), nil
}
