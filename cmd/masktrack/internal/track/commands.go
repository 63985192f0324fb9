package track

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"masktrack/cmd/masktrack/internal/footage"
	"masktrack/engine/command"
)

// CommandsSuffix follows an input's whole name in that of the commands file beside it.
const CommandsSuffix = ".commands.jsonl"

// readCommands returns a file's good commands, and the refusals of the others.
func readCommands(path string) (commands []command.Command, refusals []command.Event, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	emit := func(c command.Command, err error) {
		if err != nil {
			refusals = append(refusals, c.Reply(err))
		} else {
			commands = append(commands, c)
		}
	}
	const mostRefusals = 20
	reader, buffer := command.NewReader(filepath.Base(path)), make([]byte, 64<<10)
	for {
		n, err := file.Read(buffer)
		reader.Feed(buffer[:n], emit)
		switch {
		case len(refusals) > mostRefusals:
			return nil, nil, fmt.Errorf("%s, and over %d more lines are not commands", refusals[0].Error, mostRefusals-1)
		case len(commands) > command.MaxQueued:
			return nil, nil, fmt.Errorf("%s has more than the limit of %d commands", path, command.MaxQueued)
		case errors.Is(err, io.EOF):
			reader.End(emit)
			return commands, refusals, nil
		case err != nil:
			return nil, nil, err
		}
	}
}

// readShared reads the file of commands for all inputs. A mistake in it would spoil every one, so it is an error.
func readShared(path string, jobs []*job) ([]command.Command, error) {
	if path == "" {
		return nil, nil
	}
	commands, refusals, err := readCommands(path)
	if len(refusals) > 0 {
		return nil, errors.New(refusals[0].Error)
	}
	for _, c := range commands {
		if !slices.ContainsFunc(jobs, func(j *job) bool { return j.takes(c) }) {
			return nil, fmt.Errorf("%s: no input is named %q; the first is %q", c.Origin, c.Camera, jobs[0].name)
		}
	}
	return commands, err
}

// takes reports whether a command is meant for this input.
func (j *job) takes(c command.Command) bool {
	return slices.Contains([]string{"", j.name, j.Stem, j.Label, filepath.Base(j.Label)}, c.Camera)
}

// gather takes a job's commands from the options, the shared file and the file beside it, in that order.
func (j *job) gather(shared []command.Command) (err error) {
	if j.Brief != nil {
		j.commands, err = j.Brief(j.Input, j.name)
		return err
	}
	j.commands = slices.DeleteFunc(slices.Concat(j.Commands, shared), func(c command.Command) bool { return !j.takes(c) })
	advice := "give --seeds, --follow or --commands"
	if j.Kind != footage.Live {
		advice = "give --seeds, --follow or --click, or write " + strings.TrimRight(j.Label, "/") + CommandsSuffix
		own, refusals, err := readCommands(j.Path + CommandsSuffix)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		j.hear(refusals...)
		for _, c := range own {
			if j.takes(c) {
				j.commands = append(j.commands, c)
			} else {
				j.hear(c.Reply(fmt.Errorf("camera is %q, but this input is %q: leave the field out", c.Camera, j.Stem)))
			}
		}
	}
	switch {
	case len(j.Follow) > 0:
	case len(j.commands) == 0 && j.refused:
		return errors.New("none of its commands can be used")
	case len(j.commands) == 0:
		return errors.New("it has no seeds: " + advice)
	}
	return nil
}

// hear notes the refusals among events.
func (j *job) hear(events ...command.Event) {
	for _, e := range events {
		if e.Type == command.Reply && !e.OK {
			j.refused, j.notes = true, append(j.notes, e.Error)
		}
		if e.Findings != nil && e.Findings.Found == 0 && e.Findings.Note == "" {
			j.notes = append(j.notes, fmt.Sprintf("%s: no mask passed the filters: lower stability or quality in an everything command", e.Origin))
		}
		if e.Findings != nil && e.Findings.Note != "" {
			j.notes = append(j.notes, fmt.Sprintf("%s: %s", e.Origin, e.Findings.Note))
		}
	}
}
