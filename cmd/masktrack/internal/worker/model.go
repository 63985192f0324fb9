package worker

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"masktrack/element"
	"masktrack/engine"
)

// liveInputSize is the largest window that a CPU follows live video with.
const liveInputSize = 320

// A model is the engine that all cameras' elements share.
type model struct {
	config engine.Config
	engine *engine.Engine
	stills engine.Config // for uploads: the published input size, unless the user chose another
}

// load holds the engine until release. Which device it will be on shows only once it is loaded, so without a GPU it is
// loaded a second time, with smaller windows.
func (m *model) load(ctx context.Context, c engine.Config) (release func(), err error) {
	if m.engine, release, err = element.HoldEngine(ctx, c); err != nil {
		return nil, err
	}
	m.config, m.stills = c, c
	if c.InputSize != 0 {
		return release, nil
	}
	ready := m.engine.Ready()
	if ready.Search != "near" {
		return release, nil
	}
	m.stills.Search, m.stills.MaxObjects = "whole", 1
	m.stills.Device, _, _ = strings.Cut(c.Device, ",")
	if strings.HasPrefix(ready.Device, "cuda") || ready.InputSize <= liveInputSize {
		return release, nil
	}
	release()
	m.config.Search, m.config.InputSize, m.config.Notify = "near", liveInputSize, nil
	m.engine, release, err = element.HoldEngine(ctx, m.config)
	return release, err
}

// properties are those that put an element on the engine.
func (m *model) properties() map[string]string {
	c := m.config
	return map[string]string{
		"model": cmp.Or(c.Model, engine.DefaultModel), "allow-download": strconv.FormatBool(!c.NoDownload),
		"device": cmp.Or(c.Device, "auto"), "precision": cmp.Or(c.Precision, "auto"), "search": cmp.Or(c.Search, "auto"),
		"threads": strconv.Itoa(c.Threads), "input-size": strconv.Itoa(c.InputSize),
		"max-objects": strconv.Itoa(cmp.Or(c.MaxObjects, engine.DefaultMaxObjects)),
	}
}
