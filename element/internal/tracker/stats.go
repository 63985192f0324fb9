package tracker

import (
	"math"
	"sync"
	"time"

	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/internal/driver"
)

// statsSpan is the least time that rates and means cover, once there has been so much. The most is twice that.
const statsSpan = 2 * time.Second

// A monitor keeps earlier counts, to measure the present ones against.
type monitor struct {
	mu           sync.Mutex
	older, newer sample
}

type sample struct {
	at      time.Time
	cameras map[*stream]driver.Counts
	engines []engine.Stats
}

// against returns the sample to measure this one against.
func (m *monitor) against(now sample) sample {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.newer.at.IsZero() {
		m.older, m.newer = now, now
	} else if now.at.Sub(m.newer.at) >= statsSpan {
		m.older, m.newer = m.newer, now
	}
	return m.older
}

func (m *monitor) isDue(now time.Time) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return now.Sub(m.newer.at) >= statsSpan
}

// report is the value of the stats property and event.
func (t *tracker) report() command.Report {
	report := command.Report{Cameras: []command.CameraReport{}, Engines: []command.EngineReport{}}
	r, now := t.run.Load(), sample{at: time.Now(), cameras: map[*stream]driver.Counts{}}
	if r == nil {
		return report
	}
	var streams []*stream
	for _, c := range t.cameraList() {
		if s := c.stream.Load(); s != nil {
			var line command.CameraReport
			line, now.cameras[s] = s.status()
			streams, report.Cameras = append(streams, s), append(report.Cameras, line)
		}
	}
	if r.isLoaded() {
		for _, m := range r.lease.Members {
			ready := m.Engine.Ready()
			now.engines = append(now.engines, m.Engine.Stats())
			report.Engines = append(report.Engines, command.EngineReport{Model: ready.Model, Device: ready.Device, Cameras: m.Cameras()})
		}
	}

	then := r.monitor.against(now)
	for i, s := range streams {
		measure(&report.Cameras[i], now.cameras[s], then.cameras[s], now.at.Sub(then.at))
	}
	for i, a := range now.engines {
		var b engine.Stats
		if then.engines != nil {
			b = then.engines[i]
		}
		e := &report.Engines[i]
		e.Frame, e.Prompt, e.Track, e.Memorize = stage(a.Frame, b.Frame), stage(a.Prompt, b.Prompt), stage(a.Track, b.Track), stage(a.Memorize, b.Memorize)
	}
	return report
}

func (s *stream) status() (line command.CameraReport, counts driver.Counts) {
	line = command.CameraReport{
		Camera: s.place.Name(), State: s.pulse.state(), Realtime: s.realtime.Load(),
		Engine: int(s.intake.engine.Load()) - 1, Objects: []command.ObjectReport{},
	}
	d := s.intake.driver.Load()
	if d == nil {
		return line, counts
	}
	counts, objects := d.Status()
	for _, o := range objects {
		line.Objects = append(line.Objects, command.ObjectReport{ID: o.ID, Name: o.Name, Visible: o.Mask != nil})
	}
	line.Frames, line.Tracked, line.Skipped, line.FinderError = counts.Frames, counts.Tracked, counts.Skipped, counts.FinderError
	return line, counts
}

func measure(line *command.CameraReport, now, then driver.Counts, span time.Duration) {
	line.InputRate = ratio(float64(now.Frames-then.Frames), span.Seconds())
	line.TrackedRate = ratio(float64(now.Tracked-then.Tracked), span.Seconds())
	line.SkippedRate = ratio(float64(now.Skipped-then.Skipped), span.Seconds())
	line.Delay = ratio(1000*(now.Delay-then.Delay).Seconds(), float64(now.Left-then.Left))
	line.MaskAge = ratio(1000*(now.Age-then.Age).Seconds(), float64(now.WithMasks-then.WithMasks))
}

func stage(now, then engine.Stage) command.StageReport {
	steps := float64(now.Steps - then.Steps)
	return command.StageReport{
		Steps: now.Steps, Items: now.Items,
		Batch: ratio(float64(now.Items-then.Items), steps), StepTime: ratio(1000*(now.Spent-then.Spent).Seconds(), steps),
	}
}

// ratio has two decimals, and is 0 where there is nothing to divide by.
func ratio(a, b float64) float64 {
	if b <= 0 {
		return 0
	}
	return math.Round(100*a/b) / 100
}
