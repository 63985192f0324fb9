package web

import (
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"masktrack/engine/command"
	"masktrack/internal/version"
)

var stageLabels = []string{"engine", "model", "device", "stage"}

var (
	buildInfo   = gauge("info", "The version and the worker's name.", "version", "worker")
	healthy     = gauge("healthy", "Whether this worker can work.")
	modelReady  = gauge("model_ready", "Whether the model is loaded.")
	capacity    = gauge("capacity_cameras", "How many cameras this worker takes.")
	goroutines  = gauge("goroutines", "Goroutines in the process.")
	siteCameras = gauge("site_cameras", "Cameras of the whole site.", "state")

	cameraUp      = gauge("camera_up", "Whether video is coming in.", "camera")
	cameraTrouble = gauge("camera_trouble", "1 while the camera is overloaded or failing, with the cause.", "camera", "state", "cause")
	cameraStale   = counter("camera_stale_frames_total", "Frames that left without masks.", "camera")
	cameraDrops   = counter("camera_drops_total", "Times that the stream was lost.", "camera")
	cameraFrames  = counter("camera_frames_total", "Frames that came in.", "camera")
	cameraTracked = counter("camera_tracked_frames_total", "Frames that the model tracked.", "camera")
	cameraSkipped = counter("camera_skipped_frames_total", "Frames that the model passed over.", "camera")
	cameraObjects = gauge("camera_objects", "Objects being tracked.", "camera")
	cameraDelay   = gauge("camera_delay_seconds", "Recent mean time from a frame's arrival to its result.", "camera")
	cameraMaskAge = gauge("camera_mask_age_seconds", "Recent mean age of a frame's masks.", "camera")

	engineSteps    = counter("engine_steps_total", "Batches run.", stageLabels...)
	engineItems    = counter("engine_items_total", "Pictures or objects in those batches.", stageLabels...)
	engineStepTime = gauge("engine_step_seconds", "Recent mean time of a batch.", stageLabels...)

	httpRefused = counter("http_refused_total", "Requests that a guard refused.", "reason")
	httpStreams = gauge("http_streams", "Open streams of results and events.")
	httpSkipped = counter("http_skipped_lines_total", "Lines that slow readers missed.")

	rtspStreams = gauge("rtsp_streams", "Streams that are being encoded for RTSP viewers.")
	rtspFrames  = counter("rtsp_frames_total", "Cameras' frames that were given to their encoders.")
)

// A family is the samples of one name.
type family struct {
	desc *prometheus.Desc
	kind prometheus.ValueType
}

func gauge(name, help string, labels ...string) family {
	return family{prometheus.NewDesc("masktrack_"+name, help, labels, nil), prometheus.GaugeValue}
}

func counter(name, help string, labels ...string) family {
	return family{gauge(name, help, labels...).desc, prometheus.CounterValue}
}

// metrics names only this worker's cameras, so that a sum over all workers counts each once.
func (m *monitor) metrics(w http.ResponseWriter, r *http.Request) error {
	h, s := m.worker.Health(), new(scrape)
	s.add(buildInfo, 1, version.Number, h.Worker)
	s.add(healthy, count(h.Fault == nil))
	s.add(modelReady, count(h.Ready))
	s.add(capacity, float64(h.Capacity))
	s.add(goroutines, float64(runtime.NumGoroutine()))
	if all, err := listCameras(r.Context(), m.site); err == nil {
		s.site(all, h.Worker, m.url)
	}
	s.report(h.Report)
	for camera, drops := range h.Drops {
		s.add(cameraDrops, float64(drops), camera)
	}
	for camera, frames := range h.Stale {
		s.add(cameraStale, float64(frames), camera)
	}
	s.add(httpRefused, float64(m.guard.foreign.Load()), "foreign")
	s.add(httpRefused, float64(m.guard.limited.Load()), "rate")
	s.add(httpRefused, float64(m.guard.unauthorized.Load()), "token")
	s.add(httpStreams, float64(m.streams.open.Load()))
	s.add(httpSkipped, float64(m.streams.skipped.Load()))
	s.add(rtspStreams, float64(h.Streams))
	s.add(rtspFrames, float64(h.Streamed))

	registry := prometheus.NewRegistry()
	registry.MustRegister(s, collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout))
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(w, r)
	return nil
}

// A scrape is the samples of one request.
type scrape []prometheus.Metric

// Describe implements prometheus.Collector. It lists nothing, since a family may have no samples.
func (*scrape) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (s *scrape) Collect(to chan<- prometheus.Metric) {
	for _, sample := range *s {
		to <- sample
	}
}

func (s *scrape) add(f family, value float64, labels ...string) {
	for i, label := range labels {
		labels[i] = strings.ToValidUTF8(label, "\uFFFD")
	}
	*s = append(*s, prometheus.MustNewConstMetric(f.desc, f.kind, value, labels...))
}

func (s *scrape) site(all []Camera, worker, url string) {
	states := map[State]float64{}
	for _, c := range all {
		states[c.State]++
		if !c.on(worker, url) {
			continue
		}
		s.add(cameraUp, count(c.HasVideo), c.Name)
		if c.Cause != "" {
			s.add(cameraTrouble, 1, c.Name, string(c.State), c.Cause)
		}
	}
	for _, state := range []State{Unassigned, Connecting, Running, Reconnecting, Overloaded, Failing} {
		s.add(siteCameras, states[state], string(state))
	}
}

func (s *scrape) report(r command.Report) {
	for _, c := range r.Cameras {
		s.add(cameraFrames, float64(c.Frames), c.Camera)
		s.add(cameraTracked, float64(c.Tracked), c.Camera)
		s.add(cameraSkipped, float64(c.Skipped), c.Camera)
		s.add(cameraObjects, float64(len(c.Objects)), c.Camera)
		s.add(cameraDelay, c.Delay/1000, c.Camera)
		s.add(cameraMaskAge, c.MaskAge/1000, c.Camera)
	}
	for i, e := range r.Engines {
		for name, stage := range map[string]command.StageReport{"frame": e.Frame, "prompt": e.Prompt, "track": e.Track, "memorize": e.Memorize} {
			labels := []string{strconv.Itoa(i), e.Model, e.Device, name}
			s.add(engineSteps, float64(stage.Steps), labels...)
			s.add(engineItems, float64(stage.Items), labels...)
			s.add(engineStepTime, stage.StepTime/1000, labels...)
		}
	}
}

func count(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}
