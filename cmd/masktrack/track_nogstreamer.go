//go:build nogstreamer

package main

import (
	"context"
	"errors"
)

func trackInputs(context.Context, []string, console) error {
	return errors.New("this verb needs GStreamer, and the tool was built without it: build again without -Dplugin=false")
}

var exportLines, redactInputs = trackInputs, trackInputs
