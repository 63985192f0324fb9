package tracker

import (
	"os"

	"masktrack/element/internal/base"
	"masktrack/element/internal/dispatch"
	"masktrack/element/internal/fleet"
	"masktrack/element/internal/gstc"
	"masktrack/element/internal/meta"
	"masktrack/engine"
	"masktrack/internal/driver"
)

// trackSettings are the properties of the masktrack element.
type trackSettings struct {
	findSettings
	model, device, precision       string
	search, mode                   string
	threads, inputSize, maxObjects int
	allowDownload, strict, overlap bool
	navigation                     bool
	live                           bool // engine.Config's, which only a Link sets
	likenesses                     bool // engine.Options', likewise
	fillHoles                      int
	standard                       meta.Standard

	latency, maxAge, dropAfter, history, stallTimeout, statsInterval int // milliseconds
	historySize, frameMemory                                         int // MiB
}

var defaultTrackSettings = trackSettings{
	model: engine.DefaultModel, allowDownload: true, overlap: true, navigation: true,
	device: "auto", precision: "auto", search: "auto", mode: "auto", standard: meta.All,
	maxObjects: engine.DefaultMaxObjects,
	latency:    200, maxAge: 3000, history: 2000, historySize: 128, frameMemory: fleet.AutoFrameMemory, stallTimeout: 2000, statsInterval: 5000,
	findSettings: defaultFindSettings,
}

var searchEnum = &gstc.Enum{Type: "GstMaskTrackSearch", Choices: []gstc.Choice{
	{Nick: "auto", Blurb: "Near, unless input-size is set"},
	{Nick: "whole", Blurb: "The whole picture, as the published model does"},
	{Nick: "near", Blurb: "A window that follows each object"},
}}

var modeEnum = &gstc.Enum{Type: "GstMaskTrackMode", Choices: []gstc.Choice{
	{Nick: "auto", Blurb: "Realtime for live sources, and every-frame for others"},
	{Nick: "every-frame", Blurb: "Each frame waits for its own masks"},
	{Nick: "realtime", Blurb: "Video keeps its rate, and the model takes the newest frame"},
}}

func (s *trackSettings) Properties() []gstc.Property {
	return append([]gstc.Property{
		{Name: "model", Value: &s.model, Blurb: "A model's name, or a folder with its config and weights"},
		{Name: "allow-download", Value: &s.allowDownload, Blurb: "Fetch a named model that is not in the cache"},
		{Name: "device", Value: &s.device, Blurb: "Where the model runs: auto, cpu, cuda, cuda:N, openvino or openvino:GPU; or several, separated by commas"},
		{Name: "precision", Value: &s.precision, Blurb: "The model's arithmetic: auto, fp32, fp16 or int8"},
		{Name: "threads", Value: &s.threads, Max: 1024, Blurb: "CPU threads for the model (0 = all cores)"},
		{Name: "search", Value: &s.search, Enum: searchEnum, Blurb: "Where each object is looked for"},
		{Name: "input-size", Value: &s.inputSize, Max: 1 << 14,
			Blurb: "The side of the model's picture, or of the largest window, a multiple of 32 (0 = automatic)"},
		{Name: "mode", Value: &s.mode, Enum: modeEnum, Blurb: "Which frames are tracked"},
		{Name: "latency", Value: &s.latency, Max: 10_000, Blurb: "How long a frame waits for its own masks in realtime mode, in ms"},
		{Name: "max-age", Value: &s.maxAge, Max: base.Day, Live: true, Blurb: "How old masks may be and still be held, in ms"},
		{Name: "fill-holes", Value: &s.fillHoles, Max: 1 << 30, Live: true, Blurb: "Fill holes in masks of up to so many pixels"},
		{Name: "overlap", Value: &s.overlap, Live: true, Blurb: "Let a camera's masks overlap"},
		{Name: "drop-after", Value: &s.dropAfter, Max: 7 * base.Day, Live: true,
			Blurb: "Drop an object that has been hidden for so long, in ms (0 = never)"},
		{Name: "history", Value: &s.history, Max: 600_000, Live: true, Blurb: "How far back a command's frame may be, in ms"},
		{Name: "history-size", Value: &s.historySize, Max: 1 << 16, Live: true, Blurb: "The most that a camera's history holds, in MiB"},
		{Name: "frame-memory", Value: &s.frameMemory, Min: fleet.AutoFrameMemory, Max: 1 << 20,
			Blurb: "What is reserved on each GPU for all cameras' histories, in MiB (-1 = automatic, 0 = frames come in system memory)"},
		{Name: "stall-timeout", Value: &s.stallTimeout, Max: base.Day, Live: true,
			Blurb: "How long a live camera passes no frame before it counts as stalled, in ms (0 = never)"},
		{Name: "stats-interval", Value: &s.statsInterval, Max: base.Day, Live: true, Blurb: "The time between stats events, in ms (0 = none)"},
		{Name: "max-objects", Value: &s.maxObjects, Min: 1, Max: 1 << 20,
			Blurb: "Object slots allocated at start, shared by all cameras"},
		s.standard.Property(),
		{Name: "navigation", Value: &s.navigation, Live: true, Blurb: "Seed, refine and drop objects by clicks in the video's window"},
		{Name: "strict", Value: &s.strict, Live: true, Blurb: "A refused command, or a look that follow cannot use, is an error, not a warning"},
	}, s.findProperties()...)
}

func (s trackSettings) engineConfig() engine.Config {
	return engine.Config{
		Model: s.model, NoDownload: !s.allowDownload,
		Device: s.device, Precision: s.precision, Search: s.search,
		Threads: s.threads, InputSize: s.inputSize, Live: s.live, MaxObjects: s.maxObjects, FrameMemory: &s.frameMemory,
		Progress: engine.TerminalProgress(os.Stderr),
	}
}

func (s trackSettings) isRealtime(live bool) bool {
	return s.mode == "realtime" || s.mode == "auto" && live
}

// following is how a camera's next frame is followed.
func (in *intake) following(it item) driver.Settings {
	p := it.pace
	r, s, pad := in.run, in.tracker.Settings(), in.properties.Settings()
	return driver.Settings{
		Finding: in.finding(s, pad, it),
		Options: engine.Options{
			Lasting: p.realtime, DropAfter: base.Millis(s.dropAfter), Priority: float64(pad.priority),
			FillHoles: s.fillHoles, NoOverlap: !s.overlap, Hold: base.Millis(s.hold), Likenesses: s.likenesses,
		},
		History: base.Millis(s.history), HistoryBytes: s.historySize << 20,
		Realtime: p.realtime, Latency: base.Millis(r.settings.latency), Room: p.room, MaxAge: base.Millis(s.maxAge), MaxRate: pad.maxRate,
	}
}

// padSettings are the properties of a camera's sink pad.
type padSettings struct {
	dispatch.Settings
	follow   string
	maxRate  float64
	priority int
}

var defaultPadSettings = padSettings{priority: 1}

func (s *padSettings) Properties() []gstc.Property {
	return []gstc.Property{
		{Name: "camera", Value: &s.Name, Blurb: "The camera's name, unique in the element (default: the pad's number)"},
		{Name: "seeds", Value: &s.Seeds,
			Blurb: "Objects on the first frame, separated by spaces: name:x0,y0,x1,y1 is a box and name:x,y a click"},
		{Name: "follow", Value: &s.follow, Live: true, Blurb: "What to keep looking for and track: phrases, separated by commas"},
		{Name: "max-rate", Value: &s.maxRate, Max: 1000, Live: true,
			Blurb: "The most frames a second that are tracked in realtime mode (0 = no limit)"},
		{Name: "priority", Value: &s.priority, Min: 1, Max: 100, Live: true, Blurb: "The camera's share of a busy model"},
	}
}
