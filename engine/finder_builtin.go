package engine

import (
	"cmp"
	"context"
	"runtime/debug"

	"masktrack/engine/internal/detect"
	"masktrack/engine/internal/hub"
	"masktrack/engine/internal/ort"
)

// DefaultDetector is the model of the built-in finder.
const DefaultDetector = hub.OWLViT

// Detectors lists the names of the built-in finder's models, which Pull takes too.
func Detectors() []string { return hub.Detectors() }

func openBuiltin(ctx context.Context, model string, f FinderConfig) (Finder, error) {
	c, err := Config{Device: f.Device, Threads: f.Threads}.complete()
	if err != nil {
		return nil, err
	}
	if _, err := ort.Load(); err != nil {
		return nil, err
	}
	files, err := hub.ResolveDetector(ctx, cmp.Or(model, DefaultDetector), hub.Options{NoDownload: f.NoDownload, Progress: f.Progress})
	if err != nil {
		return nil, err
	}
	defer debug.FreeOSMemory() // the runtime has its own copy of the weights by then
	d, err := detect.Open(ctx, files.Dir, detect.Options{Device: c.detectorDevice, Threads: c.Threads, Tiles: f.Tiles})
	if err != nil {
		return nil, err
	}
	return d, nil
}

// detectorDevice opens the device that the Config asks for. On a GPU the detector gets a stream of its own, so that the
// tracker's steps do not queue behind a look.
func (c Config) detectorDevice() (p ort.Provider, release func(), err error) {
	if name := c.openVINODevice(); name != "" {
		p, err = findOpenVINO(name)
		return p, nil, err
	}
	index, wanted := c.gpu()
	if !wanted {
		return p, nil, nil
	}
	switch gpu, err := findGPU(index); {
	case err == nil:
		return provider(gpu), gpu.Close, nil
	case c.Device == auto: // the tracker has said why it is on the CPU
		return p, nil, nil
	default:
		return p, nil, unusable(c, err)
	}
}
