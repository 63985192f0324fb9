package match

import (
	"bytes"
	"context"
	"image"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"masktrack/engine/mask"
)

const interval = 40 * time.Millisecond

var size = image.Pt(8, 6)

func text(n int) []byte {
	return mask.Frame{
		Number: int64(n), TrackedFrame: int64(n), PTS: time.Hour + time.Duration(n)*interval, Width: size.X, Height: size.Y, State: mask.Tracked,
		Objects: []mask.Object{{ID: 1, Mask: mask.New(image.Rect(1, 1, 3, 2), []byte{1, 1})}},
	}.AppendJSON(nil)
}

func line(tb testing.TB, text []byte) *Line {
	tb.Helper()
	l, err := ParseLine(text)
	if err != nil {
		tb.Fatal(err)
	}
	return l
}

func impatient() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

// The receiver's two timelines are any distance apart, whole frames too, and the sender's clock is known only in part.
func TestOnlyItsOwnLineMakesAFrameTracked(t *testing.T) {
	const frames = 100
	for seed := range uint64(100) {
		random, q := rand.New(rand.NewPCG(seed, 6)), new(Queue)
		apart := time.Duration(random.IntN(9)-4)*interval + time.Duration(random.IntN(2)*random.IntN(int(interval)))
		videoKnows, linesKnow := random.IntN(frames), random.IntN(frames)
		stamp := func(n, knows int, shift time.Duration) Stamp {
			s := Stamp{Running: time.Second + time.Duration(n)*interval + shift}
			if n >= knows {
				s.Sender = time.Unix(1e9, random.Int64N(1e6)).Add(time.Duration(n) * interval)
			}
			return s
		}
		came := map[int]bool{}
		for n := range frames {
			if came[n] = random.Float64() > 0.2; came[n] {
				l, s := line(t, text(n)), stamp(n, linesKnow, apart)
				l.Running, l.Sender, l.Live = s.Running, s.Sender, true
				q.Add(l)
			}
		}
		for n := range frames {
			if random.Float64() < 0.1 {
				continue
			}
			f := Frame{stamp(n, videoKnows, 0), interval}
			f.Stream = f.Running
			m, _ := q.Find(impatient(), f)
			got, err := m.Result(size, time.Second)
			tracked, clear := got.State == mask.Tracked, n > max(videoKnows, linesKnow)+5
			if err != nil || tracked && got.TrackedFrame != int64(n) || clear && came[n] && !tracked ||
				clear && m.Line != nil && !m.Line.Sender.IsZero() && got.Number != int64(n) {
				t.Fatalf("seed %d: frame %d gets %+v, %v", seed, n, got, err)
			}
		}
	}
}

func TestALiveLineWithNoSharedClockIsHeldOnTheNearestFrame(t *testing.T) {
	q := new(Queue)
	for n := range 3 {
		l := line(t, text(n))
		l.Running, l.Live = time.Duration(n)*interval+5*time.Millisecond, true
		q.Add(l)
	}
	m, settled := q.Find(t.Context(), Frame{Stamp{Running: interval, Stream: interval}, interval})
	if got, _ := m.Result(size, time.Second); !settled || !m.Rough() || got.State != mask.Held || got.Number != 1 || got.Age < roughAge {
		t.Errorf("got %+v", got)
	}
}

func TestLinesWithNoTimesGoByNumber(t *testing.T) {
	q := new(Queue)
	for _, n := range []int{0, 2} {
		l := line(t, text(n))
		l.Stream = NoTime
		q.Add(l)
	}
	for n, want := range []mask.State{mask.Tracked, mask.Held, mask.Tracked} {
		m, _ := q.Find(t.Context(), Frame{Stamp{Running: NoTime, Stream: NoTime, Number: int64(n)}, interval})
		if got, _ := m.Result(size, time.Second); got.State != want || got.Number != int64(n) {
			t.Errorf("frame %d gets %+v", n, got)
		}
	}
}

func TestLiveLinesAreBounded(t *testing.T) {
	for _, padding := range []int{0, 1 << 20} {
		q, l := new(Queue), line(t, append(text(0), bytes.Repeat([]byte(" "), padding)...))
		l.Live = true
		for range 2 * maxLines {
			q.Add(l)
		}
		if len(q.lines) > maxLines || q.bytes > maxBytes+l.size || q.bytes != len(q.lines)*l.size {
			t.Errorf("it holds %d lines of %d bytes", len(q.lines), q.bytes)
		}
	}
}

func TestAQueueThatIsFullOfLaterLinesHoldsUpNoFrame(t *testing.T) {
	q := new(Queue)
	for n := range maxLines - 1 {
		q.Add(line(t, text(n+10)))
	}
	q.Add(line(t, text(0))) // as where two files have been joined
	m, settled := q.Find(impatient(), Frame{Stamp{Running: NoTime, Stream: time.Hour + interval}, interval})
	if !settled || m.Line.Number != 0 {
		t.Errorf("got %+v, settled: %t", m, settled)
	}
}

func TestMasksOfUnknownAgeStaySo(t *testing.T) {
	held := line(t, bytes.Replace(text(0), []byte(`"tracked"`), []byte(`"held"`), 1))
	for _, f := range []fit{{gap: -interval}, {rough: true}} {
		got, err := Match{held, Frame{Interval: interval}, f}.Result(size, time.Second)
		if err != nil || got.State != mask.Held || got.Age != 0 {
			t.Errorf("with %+v, got %+v, %v", f, got, err)
		}
	}
}

func TestBadLinesMakeStaleFrames(t *testing.T) {
	for want, edit := range map[string][2]string{
		`state is "lost"`:     {`"tracked"`, `"lost"`},
		"is not the frame's":  {`"width":8`, `"width":0`},
		"counts add up to":    {`"counts":"`, `"counts":"1`},
		"masks for 0x0 do no": {`"width":8,"height":6,"state":"tracked","tracked_frame":0,"objects"`, `"state":"held","x"`},
	} {
		m := Match{Line: line(t, bytes.Replace(text(0), []byte(edit[0]), []byte(edit[1]), 1)), fit: fit{sure: true}}
		if got, err := m.Result(size, 0); got.State != mask.Stale || got.Objects != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %+v, %v; want %q", got, err, want)
		}
	}
}

func FuzzLine(f *testing.F) {
	f.Add(text(3), int64(time.Hour+3*interval), uint8(8), uint8(6))
	f.Add(text(3), int64(time.Hour+5*interval), uint8(17), uint8(12))
	f.Fuzz(func(t *testing.T, text []byte, at int64, width, height uint8) {
		l, _ := ParseLine(text)
		if l == nil || at < 0 || width == 0 || height == 0 {
			return
		}
		q, picture := new(Queue), image.Rect(0, 0, int(width), int(height))
		q.Add(l)
		m, _ := q.Find(impatient(), Frame{Stamp{Running: NoTime, Stream: time.Duration(at)}, interval})
		got, err := m.Result(picture.Size(), time.Second)
		if image.Pt(got.Width, got.Height) != picture.Size() || err != nil && got.State != mask.Stale {
			t.Fatalf("got %+v, %v", got, err)
		}
		for _, o := range got.Objects {
			if o.Mask != nil && !o.Mask.Box.In(picture) {
				t.Fatalf("a mask has box %v in %v", o.Mask.Box, picture)
			}
		}
	})
}

func TestAWatchedLineClearsOnlyItsOwnFrame(t *testing.T) {
	empty := line(t, mask.Frame{Width: size.X, Height: size.Y, State: mask.Tracked, Watched: true}.AppendJSON(nil))
	for _, c := range []struct {
		fit  fit
		want int
	}{{fit{sure: true}, 0}, {fit{gap: -3 * interval}, 1}} {
		f, err := Match{Line: empty, frame: Frame{Interval: interval}, fit: c.fit}.Result(size, time.Second)
		if err != nil || len(f.Unsure) != c.want || f.Watched != c.fit.sure || c.want > 0 && f.Unsure[0].Box.Size() != size {
			t.Errorf("%+v: %+v, %v", c.fit, f, err)
		}
	}
}
