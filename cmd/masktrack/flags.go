package main

import (
	"errors"
	"flag"
	"fmt"
	"image"
	"io"
	"strconv"
	"strings"

	"masktrack/engine"
)

// parse reads the options of a verb that takes nothing else.
func parse(flags *flag.FlagSet, args []string, synopsis string, c console) error {
	operands, err := parseWithOperands(flags, args, synopsis, c)
	if len(operands) > 0 {
		return usageError{fmt.Errorf("%q is not an option", operands[0])}
	}
	return err
}

// parseWithOperands reads a verb's options, which may stand before or after its operands. For --help it prints the
// synopsis and the options, and returns flag.ErrHelp.
func parseWithOperands(flags *flag.FlagSet, args []string, synopsis string, c console) (operands []string, err error) {
	flags.SetOutput(io.Discard)
	for {
		switch err := flags.Parse(args); {
		case errors.Is(err, flag.ErrHelp):
			c.printf("usage: masktrack %s\n", laidOut(synopsis))
			flags.SetOutput(c.out)
			flags.PrintDefaults()
			return nil, err
		case err != nil:
			return nil, usageError{err}
		case flags.NArg() == 0:
			return operands, nil
		}
		operands, args = append(operands, flags.Arg(0)), flags.Args()[1:]
	}
}

// engineFlags adds the options that the element's properties of the same names have.
func engineFlags(flags *flag.FlagSet, c console) *engine.Config {
	config := &engine.Config{
		Notify:   func(text string) { c.logf("masktrack: %s\n", text) },
		Progress: engine.TerminalProgress(c.log),
	}
	flags.StringVar(&config.Model, "model", engine.DefaultModel, "a model's `name`, or a folder")
	flags.StringVar(&config.Device, "device", "auto", "auto, cpu, cuda, cuda:N, openvino or openvino:GPU")
	flags.StringVar(&config.Precision, "precision", "auto", "auto, fp32, fp16 or int8")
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

// words is an option such as whole,near.
type words []string

func (w *words) String() string { return strings.Join(*w, ",") }

func (w *words) Set(text string) error {
	*w = nil
	for field := range strings.SplitSeq(text, ",") {
		if field = strings.TrimSpace(field); field == "" {
			return errors.New("the list has an empty item")
		}
		*w = append(*w, field)
	}
	return nil
}

// frameSize is an option such as 3840x2160.
type frameSize image.Point

func (s *frameSize) String() string { return fmt.Sprintf("%dx%d", s.X, s.Y) }

func (s *frameSize) Set(text string) error {
	const largest = 8192
	width, height, _ := strings.Cut(text, "x")
	x, errX := strconv.Atoi(width)
	y, errY := strconv.Atoi(height)
	if errX != nil || errY != nil || min(x, y) < 1 || max(x, y) > largest {
		return fmt.Errorf("use WIDTHxHEIGHT, each from 1 to %d", largest)
	}
	s.X, s.Y = x, y
	return nil
}
