// Command cameras adds and removes cameras in a playing pipeline, as lines on standard input say, until that ends:
//
//	add door dog:300,380,420,470 masksrc location=in.mp4
//	{"op":"seed","camera":"door","name":"ball","points":[[512,400]]}
//	remove door
//
// It prints each visible object's camera, frame, name, box and number of pixels. Its arguments are masktrack's
// properties, as PROPERTY=VALUE.
//
//	go build -buildmode=pie -o build/cameras ./pipelines/hosts/go
package main

import (
	"bufio"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/go-gst/go-gst/gst"

	"masktrack/element"
	"masktrack/engine/command"
)

// A rig is a pipeline with one masktrack in it.
type rig struct {
	pipeline *gst.Pipeline
	tracker  *gst.Element
	cameras  map[string]*camera
}

func main() {
	log.SetFlags(0)
	gst.Init(nil)
	if err := element.Register(); err != nil {
		log.Fatal(err)
	}
	r, err := newRig(os.Args[1:])
	if err == nil {
		err = r.run()
	}
	if err != nil {
		log.Fatal(err)
	}
}

func newRig(properties []string) (*rig, error) {
	tracker, err := gst.NewElement("masktrack")
	if err != nil {
		return nil, err
	}
	for _, property := range properties {
		name, value, _ := strings.Cut(property, "=")
		if _, err := tracker.GetPropertyType(name); err != nil {
			return nil, fmt.Errorf("no property %q in masktrack", name)
		}
		tracker.SetArg(name, value)
	}
	pipeline, err := gst.NewPipeline("")
	if err != nil {
		return nil, err
	}
	pipeline.SetArg("auto-flush-bus", "false")
	return &rig{pipeline, tracker, map[string]*camera{}}, pipeline.Add(tracker)
}

func (r *rig) run() error {
	bus, printed := r.pipeline.GetPipelineBus(), make(chan struct{})
	go func() {
		printFaults(bus)
		close(printed)
	}()

	err := r.pipeline.SetState(gst.StatePlaying)
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, command.MaxLineBytes)
	for err == nil && lines.Scan() {
		if err := r.obey(strings.TrimSpace(lines.Text())); err != nil {
			log.Print(err)
		}
	}

	err = errors.Join(err, lines.Err(), r.pipeline.SetState(gst.StateNull))
	bus.Post(gst.NewApplicationMessage(r.pipeline, gst.NewStructure("stop")))
	<-printed
	return err
}

func (r *rig) obey(line string) error {
	switch words := strings.SplitN(line, " ", 4); {
	case line == "":
		return nil
	case line[0] == '{':
		_, err := r.tracker.Emit("command", line)
		return err
	case len(words) == 4 && words[0] == "add" && r.cameras[words[1]] == nil:
		return r.add(words[1], words[2], words[3])
	case len(words) == 2 && words[0] == "remove" && r.cameras[words[1]] != nil:
		return r.remove(words[1])
	}
	return fmt.Errorf("expected add NEW-CAMERA SEED SOURCE, remove CAMERA or a JSON command: %s", line)
}

// printFaults prints errors and warnings, among which are refused commands, until run says to stop.
func printFaults(bus *gst.Bus) {
	for {
		message := bus.TimedPopFiltered(gst.ClockTimeNone, gst.MessageError|gst.MessageWarning|gst.MessageApplication)
		switch message.Type() {
		case gst.MessageError:
			log.Printf("%s: %v", message.Source(), message.ParseError())
		case gst.MessageWarning:
			log.Printf("%s: %v", message.Source(), message.ParseWarning())
		default:
			return
		}
	}
}
