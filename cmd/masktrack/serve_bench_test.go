//go:build !nogstreamer

package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"masktrack/engine/enginetest"
	"masktrack/internal/proctest"
	"masktrack/internal/rtsptest"
)

// usageOf is the processor time that a process has had, and the memory that it holds, in MiB.
func usageOf(b *testing.B, pid int) (cpu time.Duration, memory float64) {
	const userTime, systemTime, residentPages, tick = 11, 12, 21, 10 * time.Millisecond // fields after the name
	text, err := os.ReadFile(fmt.Sprint("/proc/", pid, "/stat"))
	if err != nil {
		b.Fatal(err)
	}
	fields := strings.Fields(string(text[strings.LastIndex(string(text), ")")+1:]))
	var user, system, pages int
	if _, err := fmt.Sscan(fields[userTime]+" "+fields[systemTime]+" "+fields[residentPages], &user, &system, &pages); err != nil {
		b.Fatal(err)
	}
	return time.Duration(user+system) * tick, float64(pages*os.Getpagesize()) / (1 << 20)
}

// BenchmarkServeCameras measures what cameras with no objects cost serve, for a second an iteration. MASKTRACK_TOOL names
// a tool to measure in place of build/masktrack.
func BenchmarkServeCameras(b *testing.B) {
	tool := cmp.Or(os.Getenv("MASKTRACK_TOOL"), filepath.Join(enginetest.Root(b), "build", "masktrack"))
	camera := rtsptest.Start(b, rtsptest.Options{Width: 640, Height: 360, Rate: 15, Shared: true})
	for _, cameras := range []int{1, 16} {
		b.Run(fmt.Sprint(cameras), func(b *testing.B) {
			args := []string{"serve", "--listen=127.0.0.1:0", "--data", b.TempDir(), "--device=cpu", "--model", enginetest.Miniature(b)}
			for i := range cameras {
				args = append(args, fmt.Sprint(i, "=", camera.URL(rtsptest.H264)))
			}
			p := proctest.Start(b, exec.Command(tool, args...))
			p.Await("the cameras", func() bool { return strings.Count(p.Output(), "video is running") >= cameras })
			time.Sleep(3 * time.Second) // for their histories to fill
			before, _ := usageOf(b, p.PID())
			for b.Loop() {
				time.Sleep(time.Second)
			}
			after, memory := usageOf(b, p.PID())
			b.ReportMetric(100*float64(after-before)/float64(b.Elapsed()), "%core")
			b.ReportMetric(memory, "MiB")
		})
	}
}
