package tracker

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"masktrack/element/internal/base"
	"masktrack/element/internal/gstc"
	"masktrack/element/internal/meta"
	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/internal/driver"
)

// upstream is the finder that reads what other elements have put on the buffers.
const upstream = "upstream"

// findSettings are the masktrack element's properties for find and follow.
type findSettings struct {
	finder                                  string
	privacy                                 string
	confidence                              float64
	tiles                                   int
	finderTimeout, interval, hold, lookBack int // milliseconds
}

var defaultFindSettings = findSettings{
	finder: engine.DefaultFinder, finderTimeout: int(engine.DefaultFinderTimeout.Milliseconds()),
	privacy: privacyAuto, lookBack: -1, interval: 1000, hold: int(engine.DefaultHold.Milliseconds()),
}

func (s *findSettings) findProperties() []gstc.Property {
	return []gstc.Property{
		{Name: "finder", Value: &s.finder, Blurb: "Who answers find and follow: builtin, onnx:PATH, upstream, kosmos2@URL, seedx@URL or openai:MODEL@URL"},
		{Name: "finder-timeout", Value: &s.finderTimeout, Min: 1, Max: base.Day, Blurb: "How long a look may take, in ms"},
		{Name: "finder-tiles", Value: &s.tiles, Max: engine.MaxFinderTiles,
			Blurb: "For small objects, a detector also looks at a grid of so many tiles a side (1 = none, 0 = by the frame's size)"},
		{Name: "confidence", Value: &s.confidence, Max: 1, Live: true, Blurb: "The least confidence of a detection (0 = the finder's choice)"},
		{Name: "follow-interval", Value: &s.interval, Max: base.Day, Live: true, Blurb: "The time between a following camera's looks, in ms"},
		{Name: "follow-hold", Value: &s.hold, Min: 1, Max: base.Day, Live: true,
			Blurb: "How long an object that follow has started is kept with no detection, in ms"},
		{Name: "look-back", Value: &s.lookBack, Min: -1, Max: 10_000,
			Blurb: "In every-frame mode, hold frames back for so long, and trace what follow starts back through them, in ms (-1 = 2000 with privacy, else 0)"},
		{Name: "privacy", Value: &s.privacy, Enum: privacyLevels, Blurb: "How much is done so that someone with no mask can be hidden too"},
	}
}

func (s trackSettings) finderConfig() engine.FinderConfig {
	device, _, _ := strings.Cut(s.device, ",")
	return engine.FinderConfig{
		Finder: s.finder, Timeout: base.Millis(s.finderTimeout), Tiles: s.tiles, Device: strings.TrimSpace(device), Threads: s.threads,
		NoDownload: !s.allowDownload, Progress: engine.TerminalProgress(os.Stderr),
	}
}

// checkFinding returns an error if the finder's name, or a camera's follow, is malformed.
func (t *tracker) checkFinding(s trackSettings) error {
	for _, c := range t.cameraList() {
		if _, err := command.Phrases(fmt.Sprintf("sink_%d::follow", c.number), c.properties.Settings().follow); err != nil {
			return err
		}
	}
	switch {
	case s.finder != upstream:
		return s.finderConfig().Check()
	case s.tiles > 1:
		return errors.New("finder-tiles is only for the built-in finder and onnx:PATH, and upstream's detections are taken as they come")
	}
	return nil
}

// finding is what a camera's next frame is looked at for. A follow that has been made malformed leaves the last in force.
func (in *intake) finding(s trackSettings, pad padSettings, it item) driver.Finding {
	if pad.follow != in.follow {
		in.follow = pad.follow
		if phrases, err := command.Phrases("follow", pad.follow); err != nil {
			in.Warn(fmt.Errorf("camera %q: %w", in.name, err))
		} else {
			in.phrases = phrases
		}
	}
	f := driver.Finding{Follow: in.phrases, Confidence: float32(s.confidence), Interval: base.Millis(s.interval), Privacy: it.privacy}
	in.hiding.Store(it.privacy == driver.Hiding)
	if f.Upstream = in.run.finder == nil; !f.Upstream {
		f.Finder, f.Pacer = in.run.finder, in.run.finder
	}
	if len(f.Follow) > 0 {
		in.run.seeded.Store(true) // an empty scene is no mistake
	}
	if !it.pace.realtime && (len(f.Follow) > 0 || f.Upstream) {
		f.LookBack = in.run.settings.lookBackFor(it.privacy)
	}
	return f
}

func detectionsOn(buffer gstc.Buffer) (detections []engine.Detection) {
	for _, d := range meta.Foreign(buffer) {
		box := [4]float64{float64(d.Box.Min.X), float64(d.Box.Min.Y), float64(d.Box.Max.X), float64(d.Box.Max.Y)}
		class := fmt.Sprintf("%.256s", strings.ToValidUTF8(d.Class, "\uFFFD")) // a seed must be able to carry it
		detections = append(detections, engine.Detection{Class: class, Box: box, Confidence: d.Confidence})
	}
	return detections
}

// Warn implements driver.Host. That the slots have run out is said once for all cameras.
func (in *intake) Warn(err error) {
	switch t := in.tracker; {
	case t.Settings().strict && (!errors.Is(err, engine.ErrFull) || !in.hiding.Load()): // whoever has no slot is hidden by their box
		t.element.Error(gstc.CauseFailed, err.Error())
	case !errors.Is(err, engine.ErrFull) || !in.run.full.Swap(true):
		t.element.Warn(gstc.CauseFailed, err.Error())
	}
}
