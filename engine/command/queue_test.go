package command

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"masktrack/engine/mask"
)

func mustAdd(t *testing.T, q *Queue, commands ...Command) {
	t.Helper()
	for _, c := range commands {
		if err := q.Add(c); err != nil {
			t.Fatal(err)
		}
	}
}

func atFrame(name string, frame int64) Command     { return Command{Name: name, Frame: &frame} }
func atPTS(name string, pts time.Duration) Command { return Command{Name: name, PTS: &pts} }

func names(commands []Command) (joined string) {
	for _, c := range commands {
		joined += c.Name
	}
	return joined
}

func TestQueueDue(t *testing.T) {
	var q Queue
	mustAdd(t, &q, atPTS("a", 35), atFrame("b", 2), atPTS("c", 0), Command{Name: "d"}, atPTS("e", 31),
		atFrame("f", 0), atPTS("g", 41), atFrame("h", 99), atPTS("i", 500), atFrame("j", 9))
	for frame, step := range []struct {
		pts  time.Duration
		want string
	}{{mask.NoPTS, "df"}, {0, "c"}, {40, "abe"}, {10, ""}, {41, "g"}} {
		if got := names(q.Due(int64(frame), step.pts)); got != step.want {
			t.Errorf("frame %d: got %q, want %q", frame, got, step.want)
		}
	}
	if got := names(q.Drain()); got != "hij" || q.Len() != 0 {
		t.Errorf("drained %q, leaving %d", got, q.Len())
	}
}

func TestQueueRefusesThePast(t *testing.T) {
	var q Queue
	q.Due(0, 100)
	q.Due(1, mask.NoPTS)
	wantError(t, "frame", q.Add(atFrame("", 1)), "frame 1 has gone by; the next is frame 2")
	wantError(t, "pts", q.Add(atPTS("", 100)), "pts 100 has gone by; the next is frame 2, after pts 100")
	mustAdd(t, &q, atFrame("", 2), atPTS("", 101))

	q.Due(2, 10) // a seek back makes the past reachable again
	mustAdd(t, &q, atPTS("", 11))

	q.Drain() // and so does a new stream, though its frames count on
	mustAdd(t, &q, atPTS("", 0))
	wantError(t, "frame", q.Add(atFrame("", 0)), "the next is frame 3")
}

func TestQueueLimits(t *testing.T) {
	var q Queue
	for frame := range int64(MaxQueued) {
		mustAdd(t, &q, atFrame("", frame))
	}
	wantError(t, "count", q.Add(Command{}), "limit of 100000 commands")
	q.Due(0, 0)
	mustAdd(t, &q, Command{})
	q.Drain()

	quarter := Command{Mask: &mask.RLE{Counts: make([]uint32, maxQueuedBytes/4/4)}}
	mustAdd(t, &q, quarter, quarter, quarter, quarter)
	wantError(t, "bytes", q.Add(quarter), "limit of 64 MiB")
	q.Due(1, 1)
	mustAdd(t, &q, quarter)
}

func TestQueueAgreesWithAPlainList(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	var q Queue
	var list []Command
	var pts time.Duration
	for frame := range int64(1000) {
		for i := range random.IntN(5) {
			c := []Command{{}, atFrame("", frame+random.Int64N(30)), atPTS("", pts+1+time.Duration(random.IntN(300)))}[random.IntN(3)]
			c.Origin.Line = int(frame)*5 + i
			mustAdd(t, &q, c)
			list = append(list, c)
		}
		pts = max(0, pts+time.Duration(random.IntN(60)-20))
		var want []Command
		list = slices.DeleteFunc(list, func(c Command) bool {
			due := (c.Frame == nil || *c.Frame == frame) && (c.PTS == nil || *c.PTS <= pts)
			if due {
				want = append(want, c)
			}
			return due
		})
		if got := q.Due(frame, pts); !reflect.DeepEqual(got, want) || q.Len() != len(list) {
			t.Fatalf("frame %d: got %+v, want %+v", frame, got, want)
		}
	}
}
