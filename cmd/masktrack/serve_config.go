//go:build !nogstreamer

package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"masktrack/cmd/masktrack/internal/site"
	"masktrack/cmd/masktrack/internal/worker"
)

const maxConfigBytes = 8 << 20

// anchorName is the one value that the parser quotes, which it does for a token that begins with a star.
var anchorName = regexp.MustCompile(`anchor '.*'`)

// readText reads a small file in UTF-8, or in UTF-16 with a byte-order mark.
func readText(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(encoding.Nop.NewDecoder())), maxConfigBytes+1))
	if len(text) > maxConfigBytes {
		return nil, fmt.Errorf("%s is longer than the limit of %d MiB", name, maxConfigBytes>>20)
	}
	return text, err
}

// A lineError is a mistake in the config file. Like all its errors it quotes no value, since one may be a secret.
type lineError struct {
	line int
	error
}

// readConfig takes the file's cameras, and those of its settings that the command line has not given.
func (o *serveOptions) readConfig() error {
	text, err := readText(o.config)
	if err != nil {
		return err
	}
	var document, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return fmt.Errorf("%s is not YAML: %s", o.config, anchorName.ReplaceAllString(strings.TrimPrefix(err.Error(), "yaml: "), "anchor"))
	}
	if err := decoder.Decode(&second); !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s goes on after its first YAML document: remove the --- line", o.config)
	}
	given := map[string]bool{}
	o.flags.Visit(func(f *flag.Flag) { given[f.Name] = true })
	given["token"] = given["token"] || given["token-file"]
	given["token-file"] = given["token"]
	err = eachSetting(document.Content[0], func(name string, value *yaml.Node) error {
		switch option := o.flags.Lookup(name); {
		case name == "cameras":
			return o.readCameras(value)
		case option == nil || name == "config":
			return errors.New("there is no such setting")
		case given[name]:
			return nil
		default:
			o.lines[name] = value.Line
			return o.set(option, value)
		}
	})
	if e, ok := errors.AsType[lineError](err); ok {
		return fmt.Errorf("%s line %d: %w", o.config, e.line, e.error)
	}
	return err
}

// eachSetting goes through a mapping, and gives each error its line and its setting's name.
func eachSetting(mapping *yaml.Node, take func(name string, value *yaml.Node) error) error {
	if mapping.Kind != yaml.MappingNode && !isEmpty(mapping) {
		return lineError{mapping.Line, errors.New(`settings are written "name: value", with a space after the colon`)}
	}
	seen := map[string]int{}
	for i := 0; i < len(mapping.Content); i += 2 {
		key, err := mapping.Content[i], error(nil)
		if line, ok := seen[key.Value]; ok {
			err = fmt.Errorf("it is already set on line %d", line)
		} else {
			err = take(key.Value, resolve(mapping.Content[i+1]))
		}
		if _, placed := errors.AsType[lineError](err); placed {
			return err
		} else if err != nil {
			return lineError{key.Line, fmt.Errorf("%.40s: %w", key.Value, err)}
		}
		seen[key.Value] = key.Line
	}
	return nil
}

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isEmpty(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && (n.Value == "" || n.Tag == "!!null")
}

// textOf returns a single value, or a list of them with commas between.
func textOf(n *yaml.Node) (string, error) {
	items := n.Content
	if n.Kind != yaml.SequenceNode {
		items = []*yaml.Node{n}
	}
	var texts []string
	for _, item := range items {
		if item = resolve(item); item.Kind != yaml.ScalarNode {
			return "", errors.New("it takes a value, and no settings of its own")
		} else if !isEmpty(item) {
			texts = append(texts, item.Value)
		}
	}
	return strings.Join(texts, ","), nil
}

// set leaves an option at its default if the value is empty.
func (o *serveOptions) set(option *flag.Flag, value *yaml.Node) error {
	text, err := textOf(value)
	if text == "" {
		return err
	}
	switch option.Value.(type) {
	case *path:
		if err := option.Value.Set(text); err != nil { // before Join hides that it is an address
			return err
		} else if strings.HasPrefix(text, "~") {
			return errors.New("a ~ stands for nothing here: write the whole path")
		} else if !filepath.IsAbs(text) {
			text = filepath.Join(filepath.Dir(o.config), text)
		}
	case interface{ IsBoolFlag() bool }:
		var so bool
		if value.Decode(&so) != nil {
			return errors.New("use true or false")
		}
		text = strconv.FormatBool(so)
	}
	if option.Name == "model" && strings.HasPrefix(text, ".") {
		text = filepath.Join(filepath.Dir(o.config), text)
	}
	return option.Value.Set(text)
}

func (o *serveOptions) readCameras(list *yaml.Node) error {
	if list.Kind != yaml.SequenceNode && !isEmpty(list) {
		return errors.New(`it is a list: begin each camera with "- "`)
	}
	for _, item := range list.Content {
		var camera worker.Listed
		var err error
		if item = resolve(item); item.Kind == yaml.ScalarNode {
			err = o.addOperand(item.Value)
		} else {
			if err := eachSetting(item, func(name string, value *yaml.Node) error { return setCamera(&camera, name, value) }); err != nil {
				return err
			}
			err = o.add(camera)
		}
		if err != nil {
			return lineError{item.Line, fmt.Errorf("cameras: %w", err)}
		}
	}
	return nil
}

func setCamera(c *worker.Listed, name string, value *yaml.Node) error {
	if name == "zones" || name == "lines" {
		return readShapes(&c.Layout, name, value)
	}
	text, err := textOf(value)
	if err != nil || text == "" && (name == "priority" || name == "max-rate") {
		return err
	}
	switch name {
	case "name":
		c.Name = text
	case "address":
		c.Address, err = site.ParseAddress(text)
	case "follow":
		c.Follow, c.HasFollow = text, true
	case "priority":
		if c.Priority, err = strconv.Atoi(text); err != nil || c.Priority < 1 || c.Priority > 100 {
			return errors.New("use a whole number from 1 to 100")
		}
		c.HasPriority = true
	case "max-rate":
		if c.MaxRate, err = strconv.ParseFloat(text, 64); err != nil || !(c.MaxRate >= 0 && c.MaxRate <= 1000) {
			return errors.New("use a number from 0 to 1000")
		}
		c.HasMaxRate = true
	case "private":
		if isEmpty(value) || value.Decode(&c.Private) != nil {
			return errors.New("use true or false")
		}
		c.HasPrivate = true
	default:
		return errors.New("a camera has only name, address, private, follow, priority, max-rate, zones and lines")
	}
	return err
}
