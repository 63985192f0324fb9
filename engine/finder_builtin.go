package engine

import (
	"context"

	"masktrack/engine/internal/detect"
	"masktrack/engine/internal/hub"
	"masktrack/engine/internal/ort"
	"masktrack/engine/internal/runner"
)

// DefaultDetector is the built-in finder's model for any phrase. For COCO's classes it has "detr-resnet-50".
const DefaultDetector = hub.OWLViT

// Detectors lists the names of the built-in finder's models, which Pull takes too.
func Detectors() []string { return hub.Detectors() }

// DetectorFor names the model with which the plain built-in finder answers a phrase.
func DetectorFor(phrase string) string {
	if detect.InCOCO(phrase) {
		return hub.DETR
	}
	return DefaultDetector
}

// openDetector opens a finder that runs in this process.
func openDetector(ctx context.Context, n finderName, f FinderConfig) (*detect.Detector, error) {
	c, err := Config{Device: f.Device, Threads: f.Threads}.complete()
	if err != nil {
		return nil, err
	}
	if _, err := ort.Load(); err != nil {
		return nil, err
	}
	o := detect.Options{Device: c.detectorDevice, Threads: c.Threads, Tiles: f.Tiles, Int8: runner.Int8Gains()}
	if n.kind == onnxFinder {
		return detect.File(ctx, n.model, o)
	}
	return detect.Builtin(ctx, n.model, hub.Options{NoDownload: f.NoDownload, Progress: f.Progress}, o)
}

// detectorDevice opens the device that the Config asks for. On a GPU the detector gets a stream of its own, so that the
// tracker's steps do not queue behind a look.
func (c Config) detectorDevice() (d detect.Device, err error) {
	if name := c.openVINODevice(); name != "" {
		d.Provider, err = findOpenVINO(name)
		return d, err
	}
	index, wanted := c.gpu()
	if !wanted {
		return d, nil
	}
	switch gpu, err := findGPU(index); {
	case err == nil:
		return detect.Device{Provider: gpu.provider, GPU: gpu.GPU}, nil
	case c.Device == auto: // the tracker has said why it is on the CPU
		return d, nil
	default:
		return d, unusable(c, err)
	}
}
