package detect

import (
	"context"
	"slices"
	"unsafe"

	"masktrack/engine/internal/device"
	"masktrack/engine/internal/frames"
	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/ort"
)

// A network is a graph with one input that is ready to run. Its outputs lie in the host's memory on any device, as
// does its input unless that is made on the GPU. The runtime copies them: that is little beside the arithmetic.
type network struct {
	session  *ort.Session
	provider ort.Provider
	memory   device.Host
	input    []byte
	outputs  [][]float32

	ports []port
	bound binding
}

// A binding is what the ports are bound for.
type binding struct {
	batch int
	onGPU uintptr // the input's address there, or 0
}

type port struct {
	name  string
	kind  graph.Type
	shape []int
	data  []byte
}

// newNetwork has room for so many rows, if the graph leaves its batch open.
func newNetwork(g *graph.Graph, batch int, o ort.Options) (_ *network, err error) {
	g.Freeze()
	n := &network{provider: o.Provider}
	if n.session, err = ort.NewSession(g, o); err != nil {
		return nil, err
	}
	for i, v := range slices.Concat(g.Inputs, g.Outputs) {
		data, err := n.memory.AllocHost(batch * graph.Elements(v.Shape) * v.Type.Size())
		if err != nil {
			n.close()
			return nil, err
		}
		if n.ports = append(n.ports, port{v.Name, v.Type, v.Shape, data}); i == 0 {
			n.input = data
		} else {
			n.outputs = append(n.outputs, view[float32](data))
		}
	}
	return n, nil
}

// see runs the network on packed pictures. The scaler is needed only for those on the GPU.
func (n *network) see(ctx context.Context, scaler *frames.Scaler, in input) (err error) {
	b := binding{batch: len(in.canvases)}
	for i, c := range in.canvases {
		copy(n.input[i*len(c.pixels):], c.pixels)
	}
	if in.orders != nil {
		if b.onGPU, err = scaler.Make(in.orders); err != nil {
			return err
		}
	}
	return n.runAs(ctx, b)
}

// run runs it on so many rows of its own input.
func (n *network) run(ctx context.Context, batch int) error {
	return n.runAs(ctx, binding{batch: batch})
}

func (n *network) runAs(ctx context.Context, b binding) error {
	if b != n.bound {
		n.bound = binding{}
		for i, p := range n.ports {
			shape := slices.Clone(p.shape)
			if shape[0] == graph.Any {
				shape[0] = b.batch
			}
			owner, address := ort.Provider{}, uintptr(unsafe.Pointer(&p.data[0]))
			if i == 0 && b.onGPU != 0 {
				owner, address = n.provider, b.onGPU
			}
			tensor, err := ort.Wrap(owner, address, p.kind, shape)
			if err != nil {
				return err
			}
			n.session.Bind(p.name, tensor)
		}
		n.bound = b
	}
	return n.session.RunContext(ctx)
}

// close does nothing to nil.
func (n *network) close() {
	if n != nil {
		n.session.Close()
		n.memory.Free()
	}
}

func view[T int32 | float32](data []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(&data[0])), len(data)/4)
}
