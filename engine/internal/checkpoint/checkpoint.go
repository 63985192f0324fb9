// Package checkpoint makes the layers of a detector's graph from its published weights.
package checkpoint

import (
	"fmt"
	"os"
	"path/filepath"
	"unsafe"

	"github.com/nlpodyssey/safetensors"
	"golang.org/x/sys/unix"

	"masktrack/engine/internal/graph"
)

// Weights are the part of a checkpoint under a prefix. The file's hash is pinned, so its tensors give the layers their
// sizes, and asking for one that it lacks is a mistake in the code, which panics.
type Weights struct {
	file   safetensors.SafeTensors
	prefix string
}

// Read calls use with the checkpoint in a folder. The file is mapped, not copied: its tensors, and the graphs built from
// them, are good only until use returns.
func Read(dir string, use func(Weights) error) error {
	in, err := os.Open(filepath.Join(dir, "model.safetensors"))
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	data, err := unix.Mmap(int(in.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_PRIVATE)
	if err != nil {
		return fmt.Errorf("mapping %s: %w", in.Name(), err)
	}
	defer func() { _ = unix.Munmap(data) }() // fails only for what was never mapped
	file, err := safetensors.Deserialize(data)
	if err != nil {
		return fmt.Errorf("%s is damaged or cut short: %w", in.Name(), err)
	}
	return use(Weights{file: file})
}

// In gives the weights under a further prefix.
func (w Weights) In(format string, args ...any) Weights {
	return Weights{w.file, w.prefix + fmt.Sprintf(format, args...) + "."}
}

// Tensor gives a tensor's numbers, which are read-only, and its shape.
func (w Weights) Tensor(name string) (values []float32, shape []int) {
	tensor, ok := w.file.Tensor(w.prefix + name)
	if !ok || tensor.DType() != safetensors.F32 {
		panic("the checkpoint has no fp32 tensor " + w.prefix + name)
	}
	for _, d := range tensor.Shape() {
		shape = append(shape, int(d))
	}
	return unsafe.Slice((*float32)(unsafe.Pointer(&tensor.Data()[0])), graph.Elements(shape)), shape
}

// Constant puts a tensor in a graph.
func (w Weights) Constant(g *graph.Graph, name string) *graph.Value {
	values, shape := w.Tensor(name)
	return g.Floats(values, shape...)
}

// Linear applies a linear layer. The graph must be frozen before it runs.
func (w Weights) Linear(name string, x *graph.Value) *graph.Value {
	weight, shape := w.Tensor(name + ".weight")
	return x.Linear(x.Graph().Weight(weight, shape...), w.Constant(x.Graph(), name+".bias"))
}

// Norm applies a LayerNorm.
func (w Weights) Norm(name string, x *graph.Value) *graph.Value {
	const epsilon = 1e-5
	return x.LayerNorm(w.Constant(x.Graph(), name+".weight"), w.Constant(x.Graph(), name+".bias"), epsilon)
}
