package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"masktrack/engine/internal/detect"
	"masktrack/engine/internal/find"
	"masktrack/engine/internal/ground"
)

type (
	// A Finder is shown a frame and phrases, and says where they are. It is safe for concurrent use.
	Finder = find.Finder
	// A Query is a frame, the Phrases to look for, and the least Confidence.
	Query = find.Query
	// A Sighting has the Detections, the surest first, the Unsure ones, and a server's own Text.
	Sighting = find.Answer
	// A FinderMemory is what a Finder keeps about one camera, for a Query. The zero value is empty.
	FinderMemory = find.Memory
	// A Detection has a Class, a Box in the frame's pixels, and a Confidence.
	Detection = find.Detection
)

// Defaults for a FinderConfig's empty fields.
const (
	DefaultFinder        = "builtin"
	DefaultFinderTimeout = 30 * time.Second
)

// MaxFinderTiles is the most that a FinderConfig's Tiles can be.
const MaxFinderTiles = 8

// FinderConfig says who finds things. The zero value is the built-in detector.
type FinderConfig struct {
	// Finder is "builtin", "builtin:MODEL", "onnx:PATH", "kosmos2@URL", "seedx@URL" or "openai:MODEL@URL".
	// docs/grounding.md has the URL's options, and the variable for a key.
	Finder string
	// Timeout bounds each Find, and is given once more for each tile. The loading of a model does not count.
	Timeout time.Duration
	// Tiles, if more than 1, has a detector in this process look at a grid of Tiles×Tiles parts besides the whole frame.
	// With 0 it goes by the frame's size.
	Tiles int

	// These are as in a Config, and concern detectors in this process.
	Device     string
	Threads    int
	NoDownload bool
	Progress   func(file string, done, total int64)
}

// A finderName is the parts of KIND[:MODEL][@URL].
type finderName struct{ kind, model, address string }

const onnxFinder = "onnx"

const finderForms = "builtin, onnx:PATH, upstream, kosmos2@URL, seedx@URL or openai:MODEL@URL"

// parseFinder never repeats an address in an error, since one may hold a secret.
func parseFinder(text string) (n finderName, err error) {
	text = cmp.Or(strings.TrimSpace(text), DefaultFinder)
	if kind, path, _ := strings.Cut(text, ":"); kind == onnxFinder {
		if path == "" {
			err = errors.New("finder onnx needs a file: use onnx:PATH")
		}
		return finderName{kind: kind, model: path}, err
	}
	if at := strings.Index(text, "@http"); at >= 0 { // a model's name may have an @ too
		text, n.address = text[:at], text[at+1:]
	}
	n.kind, n.model, _ = strings.Cut(text, ":")
	n.kind, _, _ = strings.Cut(n.kind, "@")
	switch u, err := url.Parse(n.address); {
	case n.kind == DefaultFinder && n.model != "" && !slices.Contains(Detectors(), n.model):
		return n, fmt.Errorf("finder builtin has no model %.40q: choose from %s", n.model, strings.Join(Detectors(), ", "))
	case n.kind == DefaultFinder && n.address == "":
	case n.kind == DefaultFinder:
		return n, errors.New("finder builtin takes no address")
	case n.kind == "upstream":
		return n, errors.New("finder upstream is only for the masktrack element, and takes no model or address")
	case n.kind != "kosmos2" && n.kind != "seedx" && n.kind != "openai":
		return n, fmt.Errorf("finder %.40q is unknown: use %s", n.kind, finderForms)
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "":
		return n, fmt.Errorf("finder %s needs its server's address after an @, beginning with http:// or https://", n.kind)
	case n.kind == "openai" && n.model == "":
		return n, errors.New("finder openai needs a model's name: use openai:MODEL@URL")
	case n.kind != "openai" && n.model != "":
		return n, fmt.Errorf("finder %s takes no model's name: use %[1]s@URL", n.kind)
	}
	return n, nil
}

func (c FinderConfig) parse() (finderName, error) {
	n, err := parseFinder(c.Finder)
	switch {
	case err != nil:
	case c.Tiles < 0 || c.Tiles > MaxFinderTiles:
		err = fmt.Errorf("finder-tiles is %d, and must be from 1 to %d, or 0 to go by the frame's size", c.Tiles, MaxFinderTiles)
	case c.Tiles > 1 && n.address != "":
		err = fmt.Errorf("finder-tiles is only for the built-in finder and onnx:PATH, and %s is shown the whole frame", n.kind)
	}
	return n, err
}

// Check returns the error that OpenFinder would, if that can be told from the settings alone.
func (c FinderConfig) Check() error {
	n, err := c.parse()
	if err != nil || n.address == "" {
		return err
	}
	if _, err := ground.New(n.kind, n.model, n.address); err != nil {
		return fmt.Errorf("finder %s: %w", n.kind, err)
	}
	return nil
}

// LanesOf is how many looks a finder that c has opened takes at once. A detector on a GPU takes several, in one batch.
func (c FinderConfig) LanesOf(f Finder) int {
	if d := detectorOf(f); d != nil {
		return d.Lanes()
	}
	return c.Lanes()
}

// Lanes is how many looks the finder takes at once on any device. More only wait.
func (c FinderConfig) Lanes() int {
	if n, err := parseFinder(c.Finder); err == nil && n.address != "" {
		if f, err := ground.New(n.kind, n.model, n.address); err == nil {
			return f.Requests()
		}
	}
	return 1
}

// OpenFinder loads a detector, downloading it first if need be, or makes a server's client. The context bounds only that.
// Plain "builtin" has two models, and gets each when a phrase first needs it.
func OpenFinder(ctx context.Context, c FinderConfig) (Finder, error) {
	n, err := c.parse()
	if err != nil {
		return nil, err
	}
	c.Timeout = cmp.Or(c.Timeout, DefaultFinderTimeout)
	f, err := n.open(ctx, c)
	if err != nil {
		return nil, fmt.Errorf("finder %s: %w", n.kind, err)
	}
	return timedFinder{f, c.Timeout}, nil
}

func (n finderName) open(ctx context.Context, c FinderConfig) (Finder, error) {
	if n.address == "" {
		return openDetector(ctx, n, c)
	}
	return ground.New(n.kind, n.model, n.address)
}

// LoadFinder waits for the models that a finder from OpenFinder needs for some phrases. Find does so too, but a caller
// that queues for turns should not hold one through a download.
func LoadFinder(ctx context.Context, f Finder, phrases []string) error {
	if d := detectorOf(f); d != nil {
		return d.Load(ctx, phrases)
	}
	return nil
}

// detectorOf is nil for a finder that does not run in this process.
func detectorOf(f Finder) *detect.Detector {
	t, _ := f.(timedFinder)
	d, _ := t.Finder.(*detect.Detector)
	return d
}

// A timedFinder gives up on a look that takes too long.
type timedFinder struct {
	Finder
	limit time.Duration
}

func (f timedFinder) Find(ctx context.Context, q Query) (a Sighting, err error) {
	if d := detectorOf(f); d != nil {
		if err := d.Load(ctx, q.Phrases); err != nil {
			return a, err
		}
		f.limit *= time.Duration(d.Views(q.Size))
	}
	timed, cancel := context.WithTimeout(ctx, f.limit)
	defer cancel()
	err = guard(func() (err error) {
		a, err = f.Finder.Find(timed, q)
		return err
	})
	if err != nil && timed.Err() != nil && ctx.Err() == nil {
		err = fmt.Errorf("the finder gave no answer in the %v that finder-timeout allows: %w", f.limit, timed.Err())
	}
	return a, err
}
