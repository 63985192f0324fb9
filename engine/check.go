package engine

import (
	"context"
	"slices"

	"masktrack/engine/internal/hub"
	"masktrack/engine/internal/sam2"
)

// Check returns the error that Open would, if that can be told without downloading or loading anything.
func (c Config) Check() error {
	c, err := c.complete()
	if err == nil && c.InputSize != 0 {
		err = sam2.CheckSize(c.InputSize)
	}
	if err == nil && (c.NoDownload || !slices.Contains(Models(), c.Model)) {
		_, err = hub.Resolve(context.Background(), c.Model, hub.Options{NoDownload: true})
	}
	return err
}
