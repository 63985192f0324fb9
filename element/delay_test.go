package element

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"masktrack/element/internal/gsttest"
	"masktrack/element/internal/meta"
	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
	"masktrack/internal/rtsptest"
)

// BenchmarkRTSPDelay measures the delay of RTSP cameras with one object each, on the real model. An iteration is a
// second of video, so -benchtime 30x watches for half a minute.
func BenchmarkRTSPDelay(b *testing.B) {
	for _, cameras := range []int{1, 16} {
		b.Run(fmt.Sprint("cameras=", cameras), func(b *testing.B) {
			p, watches := launchRTSP(b, cameras)
			p.Start(gsttest.Playing)
			for _, w := range watches {
				p.Await("a few masks", func() bool { return w.read().updates >= 3 })
			}
			for _, w := range watches {
				w.reset()
			}
			for b.Loop() {
				time.Sleep(time.Second)
			}
			reportDelays(b, watches)
		})
	}
}

func launchRTSP(b *testing.B, cameras int) (*gsttest.Pipeline, []*stopwatch) {
	server := rtsptest.Start(b, rtsptest.Options{Width: 640, Height: 360, Rate: 15, Shared: true})
	var seeds, branches string
	for i := range cameras {
		seeds += fmt.Sprintf(" sink_%d::seeds=square:288,156,352,204", i)
		branches += fmt.Sprintf(" rtspsrc location=%s protocols=tcp latency=200 ! decodebin"+
			" ! m.sink_%d m.src_%[2]d ! fakesink async=false", server.URL(rtsptest.H264), i)
	}
	// A short max-age would hide the oldest masks from the figures.
	p := gsttest.Launch(b, "masktrack name=m model=%s device=cpu search=near input-size=320 max-objects=16 max-age=60000 %s %s",
		enginetest.RealModel(b), seeds, branches)
	watches := make([]*stopwatch, cameras)
	for i := range watches {
		w := new(stopwatch)
		p.Element("m").Pad(fmt.Sprint("sink_", i)).OnBuffer(w.enter)
		p.Element("m").Pad(fmt.Sprint("src_", i)).OnBuffer(w.leave)
		watches[i] = w
	}
	return p, watches
}

func reportDelays(b *testing.B, watches []*stopwatch) {
	var all delays
	for _, w := range watches {
		d := w.read()
		all.inside, all.age = append(all.inside, d.inside...), append(all.age, d.age...)
		all.updates += d.updates
	}
	if len(all.age) == 0 {
		b.Fatal("no frame had masks")
	}
	for name, times := range map[string][]time.Duration{"inside": all.inside, "age": all.age} {
		slices.Sort(times)
		for _, percent := range []int{50, 99} {
			b.ReportMetric(times[len(times)*percent/100].Seconds()*1000, fmt.Sprintf("%s-p%d-ms", name, percent))
		}
	}
	cameraSeconds := b.Elapsed().Seconds() * float64(len(watches))
	b.ReportMetric(float64(len(all.inside))/cameraSeconds, "frames/s")
	b.ReportMetric(float64(all.updates)/cameraSeconds, "masks/s")
	b.ReportMetric(100*float64(len(all.inside)-len(all.age))/float64(len(all.inside)), "%maskless")
	b.ReportMetric(0, "ns/op")
}

// delays are taken as each frame leaves masktrack.
type delays struct {
	inside  []time.Duration // since it entered
	age     []time.Duration // since the frame of its masks entered; only for frames with a mask
	updates int             // how often the masks were new
}

// A stopwatch times one camera's frames.
type stopwatch struct {
	mu      sync.Mutex
	entered []time.Time // by frame number
	tracked int64
	delays  delays
}

func (w *stopwatch) enter(gsttest.Buffer) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.entered = append(w.entered, time.Now())
}

func (w *stopwatch) leave(buffer gsttest.Buffer) {
	f, err := meta.Read(buffer.Buffer)
	if err != nil {
		panic(err)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.delays.inside = append(w.delays.inside, time.Since(w.entered[f.Number]))
	if !slices.ContainsFunc(f.Objects, func(o mask.Object) bool { return o.Mask != nil }) {
		return
	}
	w.delays.age = append(w.delays.age, time.Since(w.entered[f.TrackedFrame]))
	if f.TrackedFrame != w.tracked {
		w.tracked = f.TrackedFrame
		w.delays.updates++
	}
}

func (w *stopwatch) read() delays {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.delays
}

func (w *stopwatch) reset() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.delays = delays{}
}
