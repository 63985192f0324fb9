package site

import (
	"context"
	"fmt"
	"image"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"masktrack/cmd/masktrack/internal/natstest"
	"masktrack/engine/command"
	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
)

// BenchmarkSite runs 1,000 cameras on 20 workers that replay real masks, through nats-server processes, to one
// subscriber. An iteration is a second. Then it kills the server that leads the leases, and restarts it if it is alone.
func BenchmarkSite(b *testing.B) {
	for _, c := range []struct{ servers, height, rate int }{{1, 1080, 1}, {3, 360, 2}} {
		b.Run(fmt.Sprintf("servers=%d/%dp", c.servers, c.height), func(b *testing.B) {
			benchmarkSite(b, natstest.StartCluster(b, c.servers), image.Pt(c.height*16/9, c.height), c.rate)
		})
	}
}

func benchmarkSite(b *testing.B, servers []*natstest.Server, size image.Point, rate int) {
	const cameras, workers, objects = 1000, 20, 3
	frames := replay(b, objects, size)
	var urls []string
	for _, s := range servers {
		urls = append(urls, s.URL())
	}
	open := func() *Site {
		s := must(Open(b.Context(), Options{NATS: strings.Join(urls, ","), Log: slog.New(slog.DiscardHandler)}))
		b.Cleanup(s.Close)
		return s
	}
	front := open()
	for i := range cameras {
		check(b, front.AddCamera(b.Context(), camera(fmt.Sprint("camera-", i))))
	}
	var sites []*Site
	for range workers {
		sites = append(sites, open())
	}
	var runs atomic.Int64
	began := time.Now()
	for _, s := range sites {
		start(b, s, Worker{Capacity: cameras / workers}, func(ctx context.Context, h *Handle) {
			runs.Add(1)
			name := h.Camera().Name
			stats := &command.CameraReport{Camera: name, Objects: make([]command.ObjectReport, objects)}
			h.SetStatus(Status{State: Running, Stats: stats})
			first, _ := strconv.Atoi(strings.TrimPrefix(name, "camera-"))
			tick := time.NewTicker(time.Second / time.Duration(rate))
			defer tick.Stop()
			for n := first; ctx.Err() == nil; n++ {
				f := frames[n%len(frames)]
				f.Camera, f.Number, f.UTC = name, int64(n), <-tick.C
				h.Result(f)
			}
		})
	}
	await(b, "all cameras to run", func() bool {
		time.Sleep(100 * time.Millisecond)
		return !slices.ContainsFunc(front.Cameras(), func(c CameraInfo) bool { return c.State != Running })
	})
	placed := time.Since(began)

	client := must(nats.Connect(strings.Join(urls, ","), nats.MaxReconnects(-1), nats.ReconnectWait(retryWait)))
	defer client.Close()
	var heard sync.Map // when each subject last had a result
	must(client.Subscribe(subject("*", Results), func(m *nats.Msg) { heard.Store(m.Subject, time.Now()) }))
	time.Sleep(time.Second)
	read := func() map[string]float64 {
		all := map[string]float64{
			"results/s": float64(client.Stats().InMsgs), "result-B/s": float64(client.Stats().InBytes),
			"status/s": float64(front.data.Stats().InMsgs), "status-B/s": float64(front.data.Stats().InBytes),
			"saves/s": float64(must(front.stream(b.Context(), objectsBucket)).CachedInfo().State.LastSeq),
		}
		for _, s := range sites {
			all["requests/s"] += float64(s.control.Stats().OutMsgs)
		}
		for _, s := range servers {
			all["server-cores"] += procField(s, "stat", 13)/100 + procField(s, "stat", 14)/100
		}
		all["worker-cores"] = ownSeconds()
		return all
	}
	before := read()
	for b.Loop() {
		time.Sleep(time.Second)
	}
	for unit, after := range read() {
		b.ReportMetric((after-before[unit])/b.Elapsed().Seconds(), unit)
	}
	for _, bucket := range []string{siteBucket, objectsBucket} {
		b.ReportMetric(float64(must(front.stream(b.Context(), bucket)).CachedInfo().State.Bytes)/cameras, bucket+"-B/camera")
	}
	leader := servers[0]
	if len(servers) > 1 {
		leader = servers[must(strconv.Atoi(must(front.stream(b.Context(), leasesBucket)).CachedInfo().Cluster.Leader))]
	}
	b.ReportMetric(procField(leader, "statm", 1)*float64(os.Getpagesize())/1e6, "server-MB")
	b.ReportMetric(placed.Seconds(), "s-to-place")

	leader.Kill()
	began = time.Now()
	if time.Sleep(front.lease); len(servers) == 1 {
		began = time.Now()
		leader.Restart()
	}
	lapsed := time.Now()
	await(b, "all cameras to be published again", func() bool {
		n := 0
		for _, at := range heard.Range {
			if at.(time.Time).After(lapsed) {
				n++
			}
		}
		return n == cameras
	})
	b.ReportMetric(time.Since(began).Seconds(), "s-to-resume")
	b.ReportMetric(float64(runs.Load()-cameras), "cameras-moved")
}

func procField(s *natstest.Server, file string, index int) float64 {
	return must(strconv.ParseFloat(strings.Fields(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/%s", s.PID(), file)))))[index], 64))
}

func ownSeconds() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // its arguments are valid
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

// replay returns frames made of the reference masks on DAVIS, stretched to a size.
func replay(b *testing.B, objects int, size image.Point) (frames []mask.Frame) {
	var all []mask.Object
	for _, path := range must(filepath.Glob(filepath.Join(enginetest.Shared(b, "reference/1024-mask"), "*.jsonl"))) {
		all = append(all, slices.Concat(enginetest.ReadObjects(b, path)...)...)
	}
	all = slices.DeleteFunc(all, func(o mask.Object) bool { return o.Mask == nil })
	for some := range slices.Chunk(all[:len(all)/objects*objects], objects) {
		for i := range some {
			some[i] = mask.Object{ID: i + 1, Name: fmt.Sprint("person-", i+1), Class: "person", Score: 0.98, Quality: 0.91, Mask: some[i].Mask}
		}
		frames = append(frames, mask.Frame{Width: 854, Height: 480, State: mask.Tracked, Objects: some}.Resized(size))
	}
	return frames
}
