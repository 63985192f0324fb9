package detect

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"masktrack/engine/internal/detr"
	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/ort"
)

// agreement is how far a device's decoder may be from the CPU's, by relative error. fp16 is a tenth as far.
const agreement = 0.05

var trialSize = image.Pt(320, 256)

// trialPicture is a ball on a chequered slope, as in testdata/detr.py.
func trialPicture() (pixels []byte) {
	for y := range trialSize.Y {
		for x := range trialSize.X {
			if (x-130)*(x-130)+(y-150)*(y-150) < 60*60 {
				pixels = append(pixels, byte(250-y/16), byte(180+x/8), 40)
			} else {
				pixels = append(pixels, byte(40+(x*7+y*3)%32), byte(70+y/8), byte(90+(x/48+y/48)%2*30))
			}
		}
	}
	return pixels
}

// chooseForm takes the first form in which the model's device agrees with the CPU.
func (m *detrModel) chooseForm(ctx context.Context, forms ...detr.Form) error {
	want, err := m.stages(ctx, detr.Form{Float: graph.Float32}, ort.Options{Threads: m.options.Threads})
	if err != nil {
		return err
	}
	var failures error
	for _, f := range forms {
		got, err := m.stages(ctx, f, m.options)
		if err == nil {
			off := relativeError(got["decoder"], want["decoder"])
			if off < agreement {
				m.form = f
				return nil
			}
			err = fmt.Errorf("it is %.2g off the CPU's result", off)
		}
		failures = errors.Join(failures, fmt.Errorf("in %v: %w", f.Float, err))
	}
	return fmt.Errorf("detr-resnet-50 fails its self-test on this device: %w", failures)
}

// stages gives every output for the trial picture. In a batch it comes second, after a black one.
func (m *detrModel) stages(ctx context.Context, f detr.Form, o ort.Options) (map[string][]float32, error) {
	f.Stages = true
	n, err := m.build(trialSize, f, o)
	if err != nil {
		return nil, err
	}
	defer n.close()
	pixels, row := trialPicture(), min(batchOf(f)-1, 1)
	copy(n.input[row*len(pixels):], pixels)
	if err := n.run(ctx, row+1); err != nil {
		return nil, err
	}
	outputs := map[string][]float32{}
	for i, all := range n.outputs {
		size := len(all) / batchOf(f)
		outputs[n.ports[1+i].name] = slices.Clone(all[row*size:][:size])
	}
	return outputs, nil
}

func relativeError(got, want []float32) float64 {
	var off, size float64
	for i, w := range want {
		off, size = math.Hypot(off, float64(got[i]-w)), math.Hypot(size, float64(w))
	}
	return off / size
}
