package detect

import (
	"context"
	"slices"
	"unsafe"

	"masktrack/engine/internal/device"
	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/ort"
)

// A network is a graph with one input that is ready to run. Its input and outputs lie in the host's memory on any
// device, and the runtime copies them: that is little beside the arithmetic.
type network struct {
	session *ort.Session
	memory  device.Host
	input   []byte
	outputs [][]float32

	ports []port
	bound int // the batch that the ports are bound for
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
	n := &network{}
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

func (n *network) run(ctx context.Context, batch int) error {
	if batch != n.bound {
		n.bound = 0
		for _, p := range n.ports {
			shape := slices.Clone(p.shape)
			if shape[0] == graph.Any {
				shape[0] = batch
			}
			tensor, err := ort.Wrap(ort.Provider{}, uintptr(unsafe.Pointer(&p.data[0])), p.kind, shape)
			if err != nil {
				return err
			}
			n.session.Bind(p.name, tensor)
		}
		n.bound = batch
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
