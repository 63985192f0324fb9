package detect

import (
	"masktrack/engine/internal/find"
	"masktrack/engine/internal/frames"
)

// onGPU is a frame on the Detector's own GPU. Its canvases have no pixels: they are made there, as a network's input.
type onGPU struct{ *frames.Picture }

// inPlace marks a picture that need not come to the host.
func (d *Detector) inPlace(p find.Picture) find.Picture {
	if d.device.GPU != nil {
		if frame := frames.On(p, d.device.GPU.Index); frame != nil {
			return onGPU{frame}
		}
	}
	return p
}

// An input is canvases for one run of a network: all on the host, or else all to be made on the GPU.
type input struct {
	canvases []canvas
	orders   []*frames.Order
}

// newInput holds the canvases' frames until release.
func newInput(planar bool, canvases ...canvas) (input, error) {
	in := input{canvases: canvases}
	for _, c := range canvases {
		if c.frame == nil {
			continue
		}
		o, err := frames.NewOrder(c.frame, frames.Cut{Region: c.view, Size: c.used, Canvas: c.size, Grey: c.grey, Planar: planar})
		if err != nil {
			in.release()
			return input{}, err
		}
		in.orders = append(in.orders, o)
	}
	return in, nil
}

func (in input) release() {
	for _, o := range in.orders {
		o.Release()
	}
}
