package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"strconv"
	"strings"

	"masktrack/engine"
)

// parse reads a verb's options. For --help it prints the synopsis and the options, and returns flag.ErrHelp.
func parse(flags *flag.FlagSet, args []string, operands bool, synopsis string, c console) error {
	flags.SetOutput(io.Discard)
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		c.printf("usage: masktrack %s\n", synopsis)
		flags.SetOutput(c.out)
		flags.PrintDefaults()
		return err
	case err != nil:
		return usageError{err}
	case flags.NArg() > 0 && !operands:
		return usageError{fmt.Errorf("%q is not an option", flags.Arg(0))}
	}
	return nil
}

// engineFlags adds the options that the element's properties of the same names have.
func engineFlags(flags *flag.FlagSet, c console) *engine.Config {
	config := &engine.Config{
		Notify:   func(text string) { c.logf("masktrack: %s\n", text) },
		Progress: engine.TerminalProgress(c.log),
	}
	flags.StringVar(&config.Model, "model", engine.DefaultModel, "a model's `name`, or a folder")
	flags.StringVar(&config.Device, "device", "auto", "auto, cpu, cuda or cuda:N")
	flags.StringVar(&config.Precision, "precision", "auto", "auto, fp32 or fp16")
	flags.IntVar(&config.Threads, "threads", 0, "CPU threads (default all cores)")
	return config
}

// numbers is an option such as 1,4,16.
type numbers []int

func (n *numbers) String() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(*n), "[]"), " ", ",")
}

func (n *numbers) Set(text string) error {
	*n = nil
	for field := range strings.SplitSeq(text, ",") {
		x, err := strconv.ParseUint(strings.TrimSpace(field), 10, 12)
		if err != nil || x == 0 {
			return fmt.Errorf("%q is not a whole number from 1 to 4095", field)
		}
		*n = append(*n, int(x))
	}
	return nil
}
