package element

import (
	"fmt"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"masktrack/element/internal/gsttest"
	"masktrack/engine/enginetest"
)

// BenchmarkCamera measures what the element itself costs a camera. The model is the miniature one, and the source
// repeats one picture. An op is a frame of each camera; use -benchtime=75x for five seconds of the live ones.
func BenchmarkCamera(b *testing.B) {
	const cameras, rate, history = 16, 15, 2 // in frames a second, and seconds
	for _, c := range []struct {
		name, pad string
		live      bool
	}{
		{"live/empty", "max-rate=2", true},
		{"live/object", `max-rate=2 sink_%[1]d::seeds="a:80,80,400,300"`, true},
		{"file/object", `seeds="a:80,80,400,300"`, false},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			before := gsttest.BytesInUse()
			description := fmt.Sprintf("masktrack name=m device=cpu threads=1 search=whole history=%d model=%q", 1000*history, enginetest.Miniature(b))
			var chains string
			for i := range cameras {
				description += fmt.Sprintf(" sink_%d::"+c.pad, i)
				chains += fmt.Sprintf(" videotestsrc num-buffers=1 ! video/x-raw,format=I420,width=1280,height=720 ! imagefreeze is-live=%v"+
					" ! video/x-raw,framerate=%d/1 ! m.sink_%d m.src_%[3]d ! fakesink name=out%[3]d", c.live, rate, i)
			}
			p := gsttest.Launch(b, "%s", description+chains)
			var frames atomic.Int64
			ops := make(chan struct{}, 1<<16)
			for i := range cameras {
				p.Element(fmt.Sprint("out", i)).Pad("sink").OnBuffer(func(gsttest.Buffer) {
					if frames.Add(1)%cameras == 0 {
						ops <- struct{}{}
					}
				})
			}
			p.Reach(gsttest.Playing)
			p.Await("the histories to fill", func() bool { return frames.Load() >= cameras*rate*(history+1) })
			for len(ops) > 0 {
				<-ops
			}
			first, start := frames.Load(), cpuTime(b)
			for b.Loop() {
				<-ops // polling would keep the scheduler awake, and hide what waking it costs
			}
			b.ReportMetric(float64((cpuTime(b)-start).Microseconds())/float64(frames.Load()-first), "CPU-µs/frame")
			b.ReportMetric(float64(gsttest.BytesInUse()-before)/cameras/1e6, "MB/camera")
		})
	}
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
