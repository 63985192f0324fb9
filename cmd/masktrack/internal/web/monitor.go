package web

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"masktrack/engine/command"
	"masktrack/internal/version"
)

// monitor is the routes that say how this worker is doing.
type monitor struct {
	url     string
	site    Site
	worker  Worker
	guard   *guard
	streams *streams
}

func (h Health) status() string {
	switch {
	case h.Fault != nil:
		return "failing"
	case !h.Ready:
		return "loading"
	}
	return "ok"
}

// health needs no token, so it gives no cause.
func (m *monitor) health(w http.ResponseWriter, _ *http.Request) error {
	h, code := m.worker.Health(), http.StatusOK
	if h.Fault != nil {
		code = http.StatusServiceUnavailable
	}
	return sendJSON(w, code, map[string]string{"status": h.status()})
}

func (m *monitor) status(w http.ResponseWriter, _ *http.Request) error {
	h := m.worker.Health()
	reply := map[string]string{"status": h.status(), "worker": h.Worker, "version": version.Number, "error": ""}
	if h.Fault != nil {
		reply["error"] = withoutLogin(h.Fault.Error())
	}
	return sendJSON(w, http.StatusOK, reply)
}

// metrics names only this worker's cameras, so that a sum over all workers counts each once.
func (m *monitor) metrics(w http.ResponseWriter, r *http.Request) error {
	h, e := m.worker.Health(), exposition{}
	e.add("info", "The version and the worker's name.", 1, "version", version.Number, "worker", h.Worker)
	e.add("healthy", "Whether this worker can work.", count(h.Fault == nil))
	e.add("model_ready", "Whether the model is loaded.", count(h.Ready))
	e.add("capacity_cameras", "How many cameras this worker takes.", float64(h.Capacity))
	e.add("goroutines", "Goroutines in the process.", float64(runtime.NumGoroutine()))
	if all, err := listCameras(r.Context(), m.site); err == nil {
		e.site(all, h.Worker, m.url)
	}
	e.report(h.Report)
	for _, camera := range slices.Sorted(maps.Keys(h.Drops)) {
		e.add("camera_drops_total", "Times that the stream was lost.", float64(h.Drops[camera]), "camera", camera)
	}
	const refused = "Requests that a guard refused."
	e.add("http_refused_total", refused, float64(m.guard.foreign.Load()), "reason", "foreign")
	e.add("http_refused_total", refused, float64(m.guard.limited.Load()), "reason", "rate")
	e.add("http_refused_total", refused, float64(m.guard.unauthorized.Load()), "reason", "token")
	e.add("http_streams", "Open streams of results and events.", float64(m.streams.open.Load()))
	e.add("http_skipped_lines_total", "Lines that slow readers missed.", float64(m.streams.skipped.Load()))

	var body []byte
	for _, name := range slices.Sorted(maps.Keys(e)) {
		body = append(body, e[name].Bytes()...)
	}
	send(w, http.StatusOK, "text/plain; version=0.0.4; charset=utf-8", body)
	return nil
}

// An exposition is Prometheus's text format, in which the samples of one name stand together.
type exposition map[string]*bytes.Buffer

func (e exposition) site(all []Camera, worker, url string) {
	states := map[State]float64{}
	for _, c := range all {
		states[c.State]++
		if c.on(worker, url) {
			e.add("camera_up", "Whether video is coming in.", count(c.State == Running), "camera", c.Name)
		}
	}
	for _, state := range []State{Unassigned, Connecting, Running, Reconnecting} {
		e.add("site_cameras", "Cameras of the whole site.", states[state], "state", string(state))
	}
}

func (e exposition) report(r command.Report) {
	for _, c := range r.Cameras {
		e.add("camera_frames_total", "Frames that came in.", float64(c.Frames), "camera", c.Camera)
		e.add("camera_tracked_frames_total", "Frames that the model tracked.", float64(c.Tracked), "camera", c.Camera)
		e.add("camera_skipped_frames_total", "Frames that the model passed over.", float64(c.Skipped), "camera", c.Camera)
		e.add("camera_objects", "Objects being tracked.", float64(len(c.Objects)), "camera", c.Camera)
		e.add("camera_delay_seconds", "Recent mean time from a frame's arrival to its result.", c.Delay/1000, "camera", c.Camera)
		e.add("camera_mask_age_seconds", "Recent mean age of a frame's masks.", c.MaskAge/1000, "camera", c.Camera)
	}
	for i, engine := range r.Engines {
		names := []string{"frame", "prompt", "track", "memorize"}
		for k, stage := range []command.StageReport{engine.Frame, engine.Prompt, engine.Track, engine.Memorize} {
			labels := []string{"engine", strconv.Itoa(i), "model", engine.Model, "device", engine.Device, "stage", names[k]}
			e.add("engine_steps_total", "Batches run.", float64(stage.Steps), labels...)
			e.add("engine_items_total", "Pictures or objects in those batches.", float64(stage.Items), labels...)
			e.add("engine_step_seconds", "Recent mean time of a batch.", stage.StepTime/1000, labels...)
		}
	}
}

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// add takes labels as names and values in turn.
func (e exposition) add(name, help string, value float64, labels ...string) {
	name = "masktrack_" + name
	if e[name] == nil {
		kind := "gauge"
		if strings.HasSuffix(name, "_total") {
			kind = "counter"
		}
		e[name] = bytes.NewBufferString(fmt.Sprintf("# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind))
	}
	var pairs []string
	for pair := range slices.Chunk(labels, 2) {
		pairs = append(pairs, pair[0]+`="`+labelEscapes.Replace(strings.ToValidUTF8(pair[1], "\uFFFD"))+`"`)
	}
	series := name
	if pairs != nil {
		series += "{" + strings.Join(pairs, ",") + "}"
	}
	fmt.Fprintln(e[name], series, strconv.FormatFloat(value, 'f', -1, 64))
}

func count(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}
