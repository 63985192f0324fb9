package element

import (
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"masktrack/element/internal/gsttest"
	"masktrack/engine/enginetest"
)

func TestMemoryStaysFlatWhileObjectsComeAndGo(t *testing.T) {
	const cameras = 8
	total := int64(4000)
	if enginetest.Long() {
		total = 100_000
	}
	description := "TRACK strict=true m.events ! fakesink"
	for i := range cameras {
		// No names are drawn: the overlay's bounded cache of them fills and empties, and would hide a small leak.
		description += fmt.Sprintf(" %s ! m.sink_%d m.src_%[2]d ! maskoverlay names=false ! %s",
			video(-1), i, out(fmt.Sprint("out", i)))
	}
	p := launch(t, "%s", description)
	m := p.Element("m")
	var frames, appeared atomic.Int64
	p.OnMessage = func(_ gsttest.Kind, text string) {
		if strings.Contains(text, `"appeared"`) {
			appeared.Add(1)
		}
	}
	for i := range cameras {
		script := map[int]string{ // one object, then two, then none
			0:  `{"op":"seed","camera":%d,"box":[8,8,40,30]}`,
			8:  `{"op":"seed","camera":%d,"points":[[20,20]]}`,
			12: `{"op":"drop","camera":%d}`,
		}
		n := 0
		p.Element(fmt.Sprint("out", i)).Pad("sink").OnBuffer(func(gsttest.Buffer) {
			if line, ok := script[n%20]; ok {
				m.Emit("command", fmt.Sprintf(line, i))
			}
			n++
			frames.Add(1)
		})
	}
	// measure plays until a frame, and looks at the heaps once all has come to rest.
	measure := func(until int64) (bytes, goroutines int) {
		p.Reach(gsttest.Playing)
		for frames.Load() < until {
			next := min(frames.Load()+1000, until)
			p.Await("more frames", func() bool { return frames.Load() >= next })
			if errs := p.Messages(gsttest.Error); len(errs) > 0 {
				t.Fatal(errs)
			}
			p.Forget()
		}
		p.Reach(gsttest.Paused)
		return gsttest.BytesInUse(), runtime.NumGoroutine()
	}
	early, earlyGoroutines := measure(total / 4)
	late, lateGoroutines := measure(total)

	t.Logf("%d frames, %d objects: %d KiB in use after a quarter of them, %d KiB at the end",
		frames.Load(), appeared.Load(), early>>10, late>>10)
	if late > early+1<<20 || lateGoroutines > earlyGoroutines+cameras {
		t.Errorf("memory grew by %d KiB, and goroutines by %d", (late-early)>>10, lateGoroutines-earlyGoroutines)
	}
	if appeared.Load() < total/12 {
		t.Errorf("only %d objects appeared", appeared.Load())
	}
}
