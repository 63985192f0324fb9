package element

import (
	"os"

	"masktrack/element/internal/dispatch"
	"masktrack/element/internal/gstc"
	"masktrack/engine"
)

// trackSettings are the properties of the masktrack element.
type trackSettings struct {
	model, device, precision       string
	search, mode                   string
	threads, inputSize, maxObjects int
	allowDownload, strict          bool
}

var defaultTrackSettings = trackSettings{
	model: engine.DefaultModel, allowDownload: true,
	device: "auto", precision: "auto", search: "auto", mode: "auto",
	maxObjects: engine.DefaultMaxObjects,
}

var searchEnum = &gstc.Enum{Type: "GstMaskTrackSearch", Choices: []gstc.Choice{
	{Nick: "auto", Blurb: "Near, unless input-size is set"},
	{Nick: "whole", Blurb: "The whole picture, as the published model does"},
	{Nick: "near", Blurb: "A window that follows each object"},
}}

var modeEnum = &gstc.Enum{Type: "GstMaskTrackMode", Choices: []gstc.Choice{
	{Nick: "auto", Blurb: "Let the element choose"},
	{Nick: "every-frame", Blurb: "Each frame waits for its own masks"},
}}

func (s *trackSettings) properties() []gstc.Property {
	return []gstc.Property{
		{Name: "model", Value: &s.model, Blurb: "A model's name, or a folder with its config and weights"},
		{Name: "allow-download", Value: &s.allowDownload, Blurb: "Fetch a named model that is not in the cache"},
		{Name: "device", Value: &s.device, Blurb: "Where the model runs: auto, cpu, cuda or cuda:N"},
		{Name: "precision", Value: &s.precision, Blurb: "The model's arithmetic: auto, fp32 or fp16"},
		{Name: "threads", Value: &s.threads, Max: 1024, Blurb: "CPU threads for the model (0 = all cores)"},
		{Name: "search", Value: &s.search, Enum: searchEnum, Blurb: "Where each object is looked for"},
		{Name: "input-size", Value: &s.inputSize, Max: 1 << 14,
			Blurb: "The side of the model's picture, or of the largest window, a multiple of 32 (0 = automatic)"},
		{Name: "mode", Value: &s.mode, Enum: modeEnum, Blurb: "Which frames are tracked"},
		{Name: "max-objects", Value: &s.maxObjects, Min: 1, Max: 1 << 20,
			Blurb: "Object slots allocated at start, shared by all cameras"},
		{Name: "strict", Value: &s.strict, Live: true, Blurb: "A refused command is an error, not a warning"},
	}
}

func (s trackSettings) engineConfig(notify func(text string)) engine.Config {
	return engine.Config{
		Model: s.model, NoDownload: !s.allowDownload,
		Device: s.device, Precision: s.precision, Search: s.search,
		Threads: s.threads, InputSize: s.inputSize, MaxObjects: s.maxObjects,
		Notify: notify, Progress: engine.TerminalProgress(os.Stderr),
	}
}

// padSettings are the properties of a camera's sink pad.
type padSettings dispatch.Settings

func (s *padSettings) properties() []gstc.Property {
	return []gstc.Property{
		{Name: "camera", Value: &s.Name, Blurb: "The camera's name, unique in the element (default: the pad's number)"},
		{Name: "seeds", Value: &s.Seeds,
			Blurb: "Objects on the first frame, separated by spaces: name:x0,y0,x1,y1 is a box and name:x,y a click"},
	}
}
