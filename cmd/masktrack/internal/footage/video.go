package footage

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
	"time"

	"masktrack/cmd/masktrack/internal/media"
	"masktrack/engine/mask"
)

// filePatience is how long a file's decoder may give no frame. Some never end a file, and would hold up a run for ever.
var filePatience = time.Minute

// A video is the Reel of a file. A decoder only goes forwards, so to go back it decodes a stretch of frames that ends
// with the one wanted, and holds them.
type video struct {
	input    Input
	memory   int
	decoder  *media.Decoder
	duration time.Duration

	next       int64          // the number of the frame that the decoder gives next
	held       []*media.Frame // the frames just before it
	marks      []mark         // of every frame so far, if the video may go back
	frameBytes int            // the most that one has taken
	pts        time.Duration  // of the frame last lent
}

// Lost is the io.EOF of a video from which frames seem to be missing.
type Lost struct {
	Signs   string
	Damaged bool // they surely are; otherwise a recorder may have paused
}

func (l Lost) Error() string { return l.Signs }

func (Lost) Unwrap() error { return io.EOF }

// A mark recognizes a frame after a seek. Its time alone would not do: some formats guess at that, and some land
// between key frames and give damaged pictures.
type mark struct {
	pts time.Duration
	sum uint32
}

func markOf(f *media.Frame) mark {
	m, c := mark{pts: f.PTS}, f.Components[0]
	for y := range f.Height {
		m.sum = crc32.Update(m.sum, crc32.IEEETable, c.Pix[y*c.Stride:][:(f.Width-1)*c.Step+1])
	}
	return m
}

func openVideo(in Input, memory int) (Reel, error) {
	v := &video{input: in, memory: memory}
	if err := v.restart(); err != nil {
		return nil, err
	}
	return v, nil
}

func (v *video) restart() error {
	v.Close()
	decoder, err := media.OpenFile(v.input.Path, filePatience)
	if err == nil {
		v.decoder, v.next = decoder, 0
	}
	return err
}

func (v *video) Frame(ctx context.Context, n int64) (*media.Frame, error) {
	first := n
	if n < v.next-int64(len(v.held)) {
		first = max(0, n+1-int64(max(1, v.memory/max(1, v.frameBytes))))
		if err := v.rewind(ctx, first, n); err != nil {
			return nil, err
		}
	}
	for v.next <= n {
		f, err := v.decoder.Next(ctx)
		if errors.Is(err, io.EOF) {
			return nil, v.end()
		} else if err != nil {
			return nil, fmt.Errorf("cannot decode its video: %w", err)
		}
		if v.memory > 0 && v.next == int64(len(v.marks)) {
			v.marks, v.frameBytes = append(v.marks, markOf(f)), max(v.frameBytes, f.Bytes())
		}
		if v.next <= first {
			v.release()
		}
		if err := v.keep(f, first < n && v.next >= first); err != nil {
			return nil, err
		}
	}
	f := v.held[len(v.held)-int(v.next-n)]
	if v.duration == 0 {
		v.duration = v.decoder.Duration()
	}
	v.pts = f.PTS
	return f, nil
}

// end is the error for the decoder's having no more frames.
func (v *video) end() error {
	if v.next < int64(len(v.marks)) {
		return fmt.Errorf("the file now ends before frame %d, which it had before", v.next)
	}
	if v.decoder.Notes == nil || v.input.Missing > 0 { // which the Input has told of
		return io.EOF
	}
	return Lost{strings.Join(v.decoder.Notes, "; "), v.decoder.Damaged}
}

// keep takes over the decoder's next frame. One that is to be held for long is copied, since a decoder has only a few.
func (v *video) keep(f *media.Frame, long bool) (err error) {
	if long {
		defer f.Close()
		if f, err = f.Copy(); err != nil {
			return err
		}
	}
	v.held, v.next = append(v.held, f), v.next+1
	return nil
}

// rewind either holds the frames from first to last, or else leaves the decoder at the start of the file.
func (v *video) rewind(ctx context.Context, first, last int64) error {
	if first > 0 && v.memory > 0 && v.marks[first].pts != mask.NoPTS {
		for _, lead := range []time.Duration{0, 2 * time.Second, 20 * time.Second} {
			v.release()
			if v.decoder.Seek(max(0, v.marks[first].pts-lead)) && v.collect(ctx, first, last) {
				return nil
			}
		}
	}
	return v.restart()
}

// collect follows a seek, and reports whether it met the same frames from first to last as before.
func (v *video) collect(ctx context.Context, first, last int64) bool {
	for v.next = first; v.next <= last; {
		f, err := v.decoder.Next(ctx)
		switch {
		case err != nil:
			return false
		case v.next == first && f.PTS < v.marks[first].pts:
			f.Close()
		case markOf(f) != v.marks[v.next]:
			f.Close()
			return false
		case v.keep(f, true) != nil:
			return false
		}
	}
	return true
}

func (v *video) Position() float64 {
	if v.duration == 0 {
		return 0
	}
	return min(1, max(0, float64(v.pts)/float64(v.duration)))
}

func (v *video) Len() int64 { return v.next }

func (v *video) release() {
	for _, f := range v.held {
		f.Close()
	}
	v.held = nil
}

func (v *video) Close() {
	v.release()
	if v.decoder != nil {
		v.decoder.Close()
		v.decoder = nil
	}
}
