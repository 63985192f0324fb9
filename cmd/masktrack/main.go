// Masktrack is the command-line companion of the masktrack GStreamer plugin. With the build tag nogstreamer it
// needs no GStreamer, and has every verb but track, export, redact and serve.
package main

import (
	"context"
	"errors"
	"flag"
	"os"
	"os/signal"
	"syscall"

	"masktrack/internal/version"
)

const usage = `usage: masktrack VERB [OPTIONS]

  pull      download a model, or mend a damaged copy
  doctor    check the runtime, the GPU, the model and the plugin
  track     track objects in videos, folders of frames or streams, or segment pictures
  export    make COCO, YOLO, MOT, CVAT and other files from result lines
  redact    copy videos or pictures with the people in them hidden
  serve     track live cameras, with a page to click on them and an HTTP API
  eval      score tracking against labelled clips in the DAVIS or MOTChallenge layout
  bench     measure frames a second, or check a device's masks
  version   print the version

"masktrack VERB --help" lists a verb's options.
`

// A usageError is a mistake on the command line.
type usageError struct{ error }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	os.Exit(run(ctx, os.Args[1:], console{os.Stdout, os.Stderr}))
}

// run returns the exit status: 1 for a failure, and 2 for a mistake on the command line.
func run(ctx context.Context, args []string, c console) int {
	if len(args) == 0 {
		c.logf(usage)
		return 2
	}
	var err error
	switch verb := args[0]; verb {
	case "pull":
		err = pull(ctx, args[1:], c)
	case "doctor":
		err = doctor(ctx, args[1:], c)
	case "track":
		err = trackInputs(ctx, args[1:], c)
	case "export":
		err = exportLines(ctx, args[1:], c)
	case "redact":
		err = redactInputs(ctx, args[1:], c)
	case "serve":
		err = serve(ctx, args[1:], c)
	case "eval":
		err = evaluate(ctx, args[1:], c)
	case "bench":
		err = benchmark(ctx, args[1:], c)
	case "version", "--version":
		c.printf("masktrack %s\n", version.Number)
	case "help", "-h", "--help":
		c.printf(usage)
	default:
		c.logf("masktrack: there is no verb %q\n\n%s", verb, laidOut(usage))
		return 2
	}
	switch {
	case err == nil || errors.Is(err, flag.ErrHelp):
		return 0
	case errors.As(err, &usageError{}):
		c.logf("masktrack %s: %v\n\"masktrack %[1]s --help\" lists the options.\n", args[0], err)
		return 2
	default:
		c.logf("masktrack %s: %v\n", args[0], err)
		return 1
	}
}
