package engine

import (
	"context"
	"slices"

	"masktrack/engine/internal/hub"
)

// Check returns the error that Open would, if that can be told without downloading or loading anything.
func (c Config) Check() error {
	c, err := c.complete()
	if err == nil {
		err = c.suits(c.expected())
	}
	if err == nil && (c.NoDownload || !slices.Contains(Models(), c.Model)) {
		_, err = hub.Resolve(context.Background(), c.Model, hub.Options{NoDownload: true})
	}
	return err
}
