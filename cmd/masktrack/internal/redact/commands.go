package redact

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"masktrack/engine/command"
	"masktrack/internal/choice"
)

// readCommands deals a file's commands out to the jobs. Any mistake is an error, since someone might show.
func readCommands(path string, jobs []*job) error {
	if path == "" {
		return nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	origin := command.Origin{Source: filepath.Base(path)}
	for line := range bytes.Lines(text) {
		if origin.Line++; len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if err := deal(line, origin, jobs); err != nil {
			return fmt.Errorf("%v: %w", origin, err)
		}
	}
	return nil
}

func deal(line []byte, origin command.Origin, jobs []*job) error {
	var kind struct{ Op string }
	if json.Unmarshal(line, &kind) == nil && kind.Op == "free" {
		camera, who, err := parseFree(line)
		if err != nil {
			return err
		}
		j, err := meant(camera, jobs)
		if err == nil {
			j.freed = append(j.freed, who...)
		}
		return err
	}
	c, err := command.Parse(line)
	if err != nil {
		return err
	} else if c.Op != command.Seed && c.Op != command.Refine && c.Op != command.Drop {
		return fmt.Errorf("redact takes seed, refine, drop and free, and not %s", c.Op)
	}
	j, err := meant(c.Camera, jobs)
	again := func(earlier command.Command) bool { return earlier.Op == command.Seed && earlier.Name == c.Name }
	if err == nil && c.Op == command.Seed && c.Name != "" && slices.ContainsFunc(j.seeds, again) {
		err = fmt.Errorf("%q is seeded twice, and only the first would be traced back: give this one another name", c.Name)
	}
	if err == nil {
		c.Origin, c.Camera = origin, ""
		j.seeds = append(j.seeds, c)
	}
	return err
}

// parseFree reads the one command that only redact has.
func parseFree(line []byte) (camera string, who choice.List, err error) {
	var free struct {
		Op, Camera, Name string
		ID               *int
	}
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&free); err != nil {
		return "", nil, fmt.Errorf("free takes a camera, and an id or a name: %w", err)
	} else if (free.ID == nil) == (free.Name == "") {
		return "", nil, errors.New("free needs either an id or a name")
	}
	item := `"name:` + strings.ReplaceAll(free.Name, `"`, `""`) + `"`
	if free.ID != nil {
		item = fmt.Sprint("id:", *free.ID)
	}
	who, err = choice.Parse(item)
	return free.Camera, who, err
}

// meant is the one job that a command's camera names. Places and ids mean something else in each input.
func meant(camera string, jobs []*job) (*job, error) {
	if i := slices.IndexFunc(jobs, func(j *job) bool { return j.Label == camera }); i >= 0 {
		return jobs[i], nil
	}
	named := slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool {
		return !slices.Contains([]string{"", j.Stem, filepath.Base(j.Label)}, camera)
	})
	switch len(named) {
	case 0:
		return nil, fmt.Errorf("no input is named %q; the first is %q", camera, jobs[0].Label)
	case 1:
		return named[0], nil
	}
	return nil, fmt.Errorf("it could be for %d inputs: give it a camera, such as %q", len(named), named[0].Label)
}
