//go:build !nogstreamer

package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"masktrack/cmd/masktrack/internal/notify"
	"masktrack/cmd/masktrack/internal/restream"
	"masktrack/cmd/masktrack/internal/site"
	"masktrack/cmd/masktrack/internal/web"
	"masktrack/cmd/masktrack/internal/worker"
	"masktrack/engine"
)

const tokenVariable = "MASKTRACK_TOKEN"

type serveOptions struct {
	web     web.Options
	rtsp    restream.Options
	site    site.Options
	worker  worker.Options
	notify  notify.Options
	cameras []worker.Listed

	flags                     *flag.FlagSet
	config, tokenFile, finder string
	tiles                     int
	broker, webhooks          string
	eventsDays, eventsSize    int
	confidence                float64
	allowDownload             bool
	names                     map[string]bool // of the cameras
	lines                     map[string]int  // of the settings that the config file decides
}

// An elementSetting is a whole number that goes to the masktrack property of its name.
type elementSetting struct {
	name               string
	value, least, most int
	usage              string
}

const day = 86_400_000 // ms

var elementSettings = []elementSetting{
	{"latency", 200, 0, 10_000, "the `ms` that a frame waits for its own masks"},
	{"max-age", 5000, 0, day, "the `ms` after which masks are too old to show"},
	{"history", 3000, 0, 600_000, "the `ms` for which a frame can still be clicked on"},
	{"history-size", 128, 0, 1 << 16, "the most `MiB` that those frames take, for each camera"},
	{"drop-after", 0, 0, 7 * day, "drop an object that has been hidden for so many `ms` (default never)"},
	{"finder-timeout", int(engine.DefaultFinderTimeout.Milliseconds()), 1, day, "the `ms` that the finder may take over a frame"},
	{"follow-interval", 1000, 0, day, "the `ms` between a following camera's looks"},
	{"follow-hold", int(engine.DefaultHold.Milliseconds()), 1, day, "the `ms` for which follow keeps an object that it no longer finds"},
}

func newServeOptions(c console) *serveOptions {
	flags := flag.NewFlagSet("serve", flag.ContinueOnError)
	o := &serveOptions{flags: flags, names: map[string]bool{}, lines: map[string]int{}}
	flags.StringVar(&o.config, "config", "", "a YAML `file` of settings and cameras")
	flags.StringVar(&o.web.Address, "listen", web.DefaultAddress, "the `address` of the page and the API; any but a loopback one needs a token")
	flags.StringVar(&o.rtsp.Address, "rtsp", "", "restream the cameras at this `address`, such as "+restream.UsualAddress+"; any but a loopback one needs a token")
	flags.Var((*path)(&o.site.Data), "data", "the `folder` for cameras and objects (default ~/.local/state/masktrack)")
	flags.StringVar(&o.web.Token, "token", "", "the `secret` that clients must show (default $"+tokenVariable+")")
	flags.Var((*path)(&o.tokenFile), "token-file", "a `file` that holds the token")
	flags.Var((*path)(&o.web.CertFile), "tls-cert", "a PEM `file` with the certificate, for HTTPS and RTSPS")
	flags.Var((*path)(&o.web.KeyFile), "tls-key", "a PEM `file` with its key")
	flags.Var((*words)(&o.web.Hosts), "hosts", "a `list` of further names by which clients reach this server")

	flags.StringVar(&o.site.NATS, "nats", "", "the `URLs` of a NATS cluster that holds the site, in place of the data folder")
	flags.Var((*path)(&o.site.Credentials), "nats-creds", "a NATS .creds `file`")
	flags.Var((*path)(&o.site.CA), "nats-ca", "a PEM `file` with the authority of the NATS servers' certificates")
	flags.Var((*path)(&o.site.Cert), "nats-cert", "a PEM `file` with a client certificate for NATS")
	flags.Var((*path)(&o.site.Key), "nats-key", "a PEM `file` with its key")
	flags.StringVar(&o.worker.Name, "name", "", "this worker's `name` (default the host's)")
	flags.Var(bounded{&o.worker.Capacity, 0, site.MaxCameras}, "capacity", "take at most `N` cameras (default no limit)")
	flags.StringVar(&o.web.Advertise, "advertise", "", "the `URL` at which other workers reach this one (default from --listen)")

	o.addAlertFlags()

	e := &o.worker.Engine
	e.Progress, e.MaxObjects, e.FrameMemory = engine.TerminalProgress(c.log), engine.DefaultMaxObjects, new(-1)
	flags.StringVar(&e.Model, "model", engine.DefaultModel, "a model's `name`, or a folder")
	flags.BoolVar(&o.allowDownload, "allow-download", true, "fetch a named model that is not in the cache")
	flags.StringVar(&e.Device, "device", "auto", "auto, cpu, cuda, cuda:N, openvino or openvino:GPU; or several, with commas")
	flags.StringVar(&e.Precision, "precision", "auto", "auto, fp32, fp16 or int8")
	flags.Var(bounded{&e.Threads, 0, 1024}, "threads", "use `N` CPU threads (default all cores)")
	flags.StringVar(&e.Search, "search", "auto", "auto, whole or near")
	flags.Var(bounded{&e.InputSize, 0, 2048}, "input-size", "the `side` of the model's picture (default 320 for windows without a GPU, else the model's)")
	flags.Var(bounded{&e.MaxObjects, 1, 1 << 20}, "max-objects", "track at most `N` objects, over all of this worker's cameras")
	flags.Var(bounded{e.FrameMemory, -1, 1 << 20}, "frame-memory", "the `MiB` for frames on each GPU; -1 for automatic, 0 to keep them in system memory")
	flags.StringVar(&o.finder, "finder", engine.DefaultFinder, "who finds things by name: builtin, onnx:PATH, kosmos2@URL, seedx@URL or openai:MODEL@URL")
	flags.Var(bounded{&o.tiles, 0, engine.MaxFinderTiles}, "finder-tiles", "for small objects, a detector also looks at a grid of `N` by N tiles; 1 for none, 0 to go by the frame's size")
	flags.Float64Var(&o.confidence, "confidence", 0, "the least confidence of what is found, a `number` up to 1 (default the finder's choice)")
	flags.StringVar(&o.worker.Transport, "transport", "tcp", "how cameras send their video: tcp or udp")
	for _, s := range elementSettings {
		flags.Var(bounded{new(s.value), s.least, s.most}, s.name, s.usage)
	}
	return o
}

// secretInURL matches all of a URL but its scheme.
var secretInURL = regexp.MustCompile(`://[^\s"]+`)

func parseServe(args []string, c console) (*serveOptions, error) {
	o := newServeOptions(c)
	err := o.parse(args, c)
	if err != nil && !errors.Is(err, flag.ErrHelp) { // a camera's address may have been taken for an option's value, and quoted
		err = usageError{errors.New(secretInURL.ReplaceAllString(err.Error(), "://…"))}
	}
	return o, err
}

func (o *serveOptions) parse(args []string, c console) error {
	operands, err := parseWithOperands(o.flags, args, serveSynopsis, c)
	if err != nil {
		return err
	}
	if o.config != "" {
		if err := o.readConfig(); err != nil {
			return err
		}
	}
	for i, operand := range operands {
		if err := o.addOperand(operand); err != nil {
			return fmt.Errorf("camera %d of the command line: %w", i+1, err)
		}
	}
	return o.complete()
}

func (o *serveOptions) addOperand(text string) (err error) {
	var camera worker.Listed
	if name, address, ok := strings.Cut(text, "="); ok && !strings.Contains(name, "://") {
		camera.Name, text = strings.TrimSpace(name), address
	}
	if camera.Address, err = site.ParseAddress(text); err == nil {
		return o.add(camera)
	} else if extension := filepath.Ext(text); extension == ".yaml" || extension == ".yml" {
		return errors.New("a config file goes after --config")
	}
	return err
}

func (o *serveOptions) add(camera worker.Listed) error {
	if camera.Name != "" && o.names[camera.Name] {
		return fmt.Errorf("two cameras are named %q", camera.Name)
	} else if len(o.cameras) == site.MaxCameras {
		return fmt.Errorf("there are more than the limit of %d", site.MaxCameras)
	}
	o.cameras, o.names[camera.Name] = append(o.cameras, camera), true
	camera.Name = cmp.Or(camera.Name, "unnamed")
	return camera.Validate()
}

// A path is an option that names a file. In the config file it counts from that file's folder.
type path string

func (p *path) String() string { return string(*p) }

func (p *path) Set(text string) error {
	if strings.Contains(text, "://") {
		return errors.New("it takes a path, and not an address")
	}
	*p = path(text)
	return nil
}

// A bounded is a whole number between two limits.
type bounded struct {
	value       *int
	least, most int
}

func (c bounded) String() string {
	if c.value == nil { // package flag asks the zero value
		return "0"
	}
	return strconv.Itoa(*c.value)
}

func (c bounded) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < c.least || n > c.most {
		return fmt.Errorf("use a whole number from %d to %d", c.least, c.most)
	}
	*c.value = n
	return nil
}
