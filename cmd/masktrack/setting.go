package main

import (
	"fmt"

	"masktrack/engine/command"
)

// A setting is how the engine behind a result was running.
type setting struct {
	Model     string `json:"model"`
	Search    string `json:"search"`
	InputSize int    `json:"input_size"`
	Device    string `json:"device"`
	Precision string `json:"precision"`
}

func describe(ready command.Event) setting {
	return setting{ready.Model, ready.Search, ready.InputSize, ready.Device, ready.Precision}
}

func (s setting) String() string {
	return fmt.Sprintf("%s at %d with search=%s on %s in %s", s.Model, s.InputSize, s.Search, s.Device, s.Precision)
}
