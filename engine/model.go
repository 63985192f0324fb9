package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"masktrack/engine/internal/hub"
	"masktrack/engine/internal/sam2"
	"masktrack/engine/internal/search"
)

// Models lists the names of the published models.
func Models() []string { return hub.Names() }

// Pull downloads whatever is missing or damaged of a published model, and returns its folder. Progress may be nil.
func Pull(ctx context.Context, name string, progress func(file string, done, total int64)) (dir string, err error) {
	return Config{Model: name, Progress: progress}.Pull(ctx)
}

// Pull is [Pull] for the Config's Model. Its Notify hears why a download waits.
func (c Config) Pull(ctx context.Context) (dir string, err error) {
	files, err := hub.Pull(ctx, c.Model, hub.Options{Progress: c.Progress, Notify: c.Notify})
	return files.Dir, err
}

// loadModel finds and reads the model, and settles the search and the input size.
func loadModel(ctx context.Context, c *Config) (*sam2.Model, hub.Model, error) {
	if err := c.suits(c.expected()); err != nil { // before a download, not after
		return nil, hub.Model{}, err
	}
	files, err := hub.Resolve(ctx, c.Model, hub.Options{NoDownload: c.NoDownload, Progress: c.Progress, Notify: c.Notify})
	if err != nil {
		return nil, files, err
	}
	model, err := sam2.Load(files.Dir)
	if err != nil {
		return nil, files, fmt.Errorf("cannot use the model: %w. Copy the folder again as transformers saved it, or set model to %s", err, DefaultModel)
	}
	debug.FreeOSMemory() // the file's bytes, before the device makes a third copy
	if err := model.Config.CheckSize(model.Config.ImageSize); err != nil {
		return nil, files, fmt.Errorf("cannot use the model in %s, since its image_size is not an allowed input size: %w", files.Dir, err)
	}
	if err := c.suits(&model.Config); err != nil {
		return nil, files, err
	}
	if c.Search == auto {
		if c.Search = near; c.InputSize != 0 || model.Config.IsEdgeTAM() {
			c.Search = whole
		}
	}
	if c.InputSize == 0 && c.Search == near {
		c.InputSize = search.DefaultSize(model.Config.ImageSize)
	} else if c.InputSize == 0 {
		c.InputSize = model.Config.ImageSize
	}
	return model, files, nil
}

// withoutCUDA is what a Config that loadModel has settled becomes on any other device.
func (c Config) withoutCUDA() Config {
	if c.Live && c.Search == near {
		c.InputSize = min(c.InputSize, liveInputSize)
	}
	return c
}

// expected is what the model's name alone tells of it.
func (c Config) expected() *sam2.Config {
	if c.Model == hub.EdgeTAM {
		return new(sam2.EdgeTAM())
	}
	return &sam2.Config{}
}

// suits reports whether the model can search as c asks.
func (c Config) suits(model *sam2.Config) error {
	if c.Search == near && model.IsEdgeTAM() {
		return errors.New("search=near is not possible with EdgeTAM, whose memories are of whole pictures: use auto or whole, or a sam2.1 model")
	}
	if c.InputSize == 0 {
		return nil
	}
	return model.CheckSize(c.InputSize)
}

// policy is how a Config that loadModel has settled searches.
func (c Config) policy(model *sam2.Model) *search.Policy {
	if c.Search == near {
		return search.Near(c.InputSize, model.Config.ImageSize)
	}
	return search.Whole(c.InputSize)
}
