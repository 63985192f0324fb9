//go:build !nogstreamer

package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"masktrack/engine"
)

// complete checks the settings, and works out those that follow from others or from the machine.
func (o *serveOptions) complete() (err error) {
	o.worker.Engine.NoDownload = !o.allowDownload
	if name, err := o.check(); err != nil {
		if line := o.lines[name]; line > 0 {
			return fmt.Errorf("%s line %d: %s: %w", o.config, line, name, err)
		}
		return fmt.Errorf("--%s: %w", name, err)
	}
	if o.worker.Name == "" {
		if o.worker.Name, err = os.Hostname(); err != nil {
			return err
		}
	}
	if o.site.Data == "" && o.site.NATS == "" {
		state := os.Getenv("XDG_STATE_HOME")
		if state == "" {
			home, err := os.UserHomeDir()
			if err != nil {
				return fmt.Errorf("give --data, since %w", err)
			}
			state = filepath.Join(home, ".local", "state")
		}
		o.site.Data = filepath.Join(state, "masktrack")
	}
	o.worker.Properties = map[string]string{}
	for _, name := range []string{"finder", "finder-tiles", "confidence"} {
		o.worker.Properties[name] = o.flags.Lookup(name).Value.String()
	}
	for _, s := range elementSettings {
		o.worker.Properties[s.name] = o.flags.Lookup(s.name).Value.String()
	}
	return nil
}

// check returns the first setting that is wrong, and why.
func (o *serveOptions) check() (name string, err error) {
	e := o.worker.Engine
	for device := range strings.SplitSeq(e.Device, ",") {
		c := engine.Config{Device: strings.TrimSpace(device)}
		if err := c.Check(); err != nil {
			return "device", err
		}
		c.Precision = e.Precision
		if err := c.Check(); err != nil {
			return "precision", err
		}
	}
	if o.finder == "upstream" {
		return "finder", errors.New("here no detector stands upstream: use builtin or a server")
	}
	for _, each := range []struct {
		name string
		err  error
	}{
		{"token-file", o.readToken()},
		{"tls-cert", readable(o.web.CertFile)}, {"tls-key", readable(o.web.KeyFile)},
		{"nats-creds", readable(o.site.Credentials)}, {"nats-ca", readable(o.site.CA)},
		{"nats-cert", readable(o.site.Cert)}, {"nats-key", readable(o.site.Key)},
		{"model", engine.Config{Model: e.Model, NoDownload: e.NoDownload}.Check()},
		{"search", engine.Config{Model: e.Model, Search: e.Search}.Check()},
		{"input-size", engine.Config{Model: e.Model, Search: e.Search, InputSize: e.InputSize}.Check()},
		{"finder", engine.FinderConfig{Finder: o.finder}.Check()},
		{"finder-tiles", engine.FinderConfig{Finder: o.finder, Tiles: o.tiles}.Check()},
	} {
		if each.err != nil {
			return each.name, each.err
		}
	}
	if !(o.confidence >= 0 && o.confidence <= 1) {
		return "confidence", errors.New("use a number from 0 to 1")
	} else if t := o.worker.Transport; t != "tcp" && t != "udp" {
		return "transport", errors.New("use tcp or udp")
	} else if name, err := o.site.Check(); err != nil {
		return name, err
	} else if name, err := o.checkAlerts(); err != nil {
		return name, err
	}
	if name, err = o.web.Check(); name == "token" && o.tokenFile != "" {
		name = "token-file"
	}
	if err != nil || o.rtsp.Address == "" {
		return name, err
	}
	o.rtsp.Token, o.rtsp.CertFile, o.rtsp.KeyFile, o.worker.Token = o.web.Token, o.web.CertFile, o.web.KeyFile, o.web.Token
	return "rtsp", o.rtsp.Check()
}

func (o *serveOptions) readToken() error {
	if o.tokenFile == "" {
		o.web.Token = cmp.Or(o.web.Token, strings.TrimSpace(os.Getenv(tokenVariable)))
		return nil
	} else if o.web.Token != "" {
		return errors.New("give a token or a token-file, not both")
	}
	text, err := readText(o.tokenFile)
	if o.web.Token = strings.TrimSpace(string(text)); err == nil && o.web.Token == "" {
		return fmt.Errorf("%s is empty", o.tokenFile)
	}
	return err
}

func readable(name string) error {
	if name == "" {
		return nil
	}
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	return file.Close()
}
