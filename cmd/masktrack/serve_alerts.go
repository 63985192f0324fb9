//go:build !nogstreamer

package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"masktrack/cmd/masktrack/internal/notify"
	"masktrack/cmd/masktrack/internal/site"
	"masktrack/zones"
)

// addAlertFlags takes addresses as plain text, since package flag would quote a wrong one, password and all.
func (o *serveOptions) addAlertFlags() {
	o.flags.Var(bounded{&o.eventsDays, 1, 3650}, "events-days", "keep events and their snapshots for `N` days (default as last set, at first 7)")
	o.flags.Var(bounded{&o.eventsSize, 16, 1 << 24}, "events-size", "the most `MiB` that they take (default as last set, at first 1024)")
	o.flags.StringVar(&o.broker, "mqtt", "", "send events, snapshots and counts to the broker at this `URL`, such as mqtt://USER:PASSWORD@HOST")
	o.flags.Var((*path)(&o.notify.CA), "mqtt-ca", "a PEM `file` with the authority of an mqtts:// broker's certificate")
	o.flags.StringVar(&o.notify.Topic, "mqtt-topic", notify.DefaultTopic, "the `prefix` of this site's topics")
	o.flags.StringVar(&o.notify.Discovery, "mqtt-discovery", notify.DefaultDiscovery, "the `prefix` of Home Assistant's discovery, or "+notify.Off)
	o.flags.StringVar(&o.webhooks, "webhooks", "", "post each event to these `URLs`, with commas between")
}

// checkAlerts returns the first of those settings that is wrong, and why.
func (o *serveOptions) checkAlerts() (name string, err error) {
	o.site.Retention = site.Retention{Age: time.Duration(o.eventsDays) * 24 * time.Hour, Size: int64(o.eventsSize) << 20}
	if o.broker != "" {
		if o.notify.Broker, err = notify.ParseBroker(o.broker); err != nil {
			return "mqtt", err
		}
	}
	for i, text := range strings.FieldsFunc(o.webhooks, func(r rune) bool { return r == ',' }) {
		a, err := notify.ParseWebhook(text)
		if err != nil {
			return "webhooks", fmt.Errorf("number %d: %w; within one address, write a comma as %%2C", i+1, err)
		}
		o.notify.Webhooks = append(o.notify.Webhooks, a)
	}
	return o.notify.Check()
}

// readShapes takes a camera's zones or its lines from the config file.
func readShapes(layout *zones.Layout, kind string, list *yaml.Node) error {
	if list.Kind != yaml.SequenceNode && !isEmpty(list) {
		return errors.New(`it is a list: begin each with "- name:"`)
	}
	shapes := &layout.Zones
	if kind == "lines" {
		shapes = &layout.Lines
	}
	for _, item := range list.Content {
		var shape zones.Shape
		if err := eachSetting(resolve(item), func(name string, value *yaml.Node) error { return setShape(&shape, name, value) }); err != nil {
			return err
		}
		*shapes = append(*shapes, shape)
		if err := site.CheckLayout(*layout); err != nil {
			return lineError{item.Line, err}
		}
	}
	return nil
}

// setShape has the names of the API, so that what that gives can be pasted in.
func setShape(s *zones.Shape, name string, value *yaml.Node) error {
	if name == "points" {
		var points [][]*float64
		err := value.Decode(&points)
		for _, p := range points {
			if len(p) == 2 && p[0] != nil && p[1] != nil {
				s.Points = append(s.Points, [2]float64{*p[0], *p[1]})
			}
		}
		if err != nil || len(s.Points) != len(points) {
			return errors.New("write them like [[0.1, 0.5], [0.4, 0.5], [0.4, 0.9]]")
		}
		return nil
	}
	text, err := textOf(value)
	if err != nil {
		return err
	}
	switch name {
	case "name":
		s.Name = text
	case "objects":
		s.Objects = text
	case "except":
		s.Except = text
	case "anchor":
		s.Anchor = zones.Anchor(text)
	case "loiter_ms":
		s.Loiter, err = milliseconds(text)
	case "hold_ms":
		s.Hold, err = milliseconds(text)
	default:
		return errors.New("a zone or a line has only name, points, objects, except, anchor, loiter_ms and hold_ms")
	}
	return err
}

func milliseconds(text string) (*int, error) {
	if text == "" {
		return nil, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil {
		return nil, errors.New("use a whole number of milliseconds")
	}
	return &n, nil
}
