package main

import (
	"context"
	"flag"
	"strings"

	"masktrack/engine"
)

func pull(ctx context.Context, args []string, c console) error {
	flags := flag.NewFlagSet("pull", flag.ContinueOnError)
	synopsis := "pull [MODEL...]\n\nDownloads what is missing or damaged, and prints each model's folder.\nModels: " +
		strings.Join(engine.Models(), ", ") + ". The default is " + engine.DefaultModel + ".\nThe built-in finder's: " +
		strings.Join(engine.Detectors(), ", ") + "."
	names, err := parseWithOperands(flags, args, synopsis, c)
	if err != nil {
		return err
	}
	if len(names) == 0 {
		names = []string{engine.DefaultModel}
	}
	notify := func(text string) { c.logf("masktrack: %s\n", text) }
	for _, name := range names {
		dir, err := engine.Config{Model: name, Progress: engine.TerminalProgress(c.log), Notify: notify}.Pull(ctx)
		if err != nil {
			return err
		}
		if isTerminal(c.out) {
			c.printf("%s\n", dir)
		} else {
			c.printf("%s\n", laidOut(dir)) // a script needs the very name
		}
	}
	return nil
}
