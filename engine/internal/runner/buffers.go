package runner

import (
	"errors"
	"fmt"
	"strings"
	"unsafe"

	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/ort"
	"masktrack/engine/internal/sam2"
)

// ErrMemory is wrapped by the error for a device that cannot hold the banks.
var ErrMemory = errors.New("not enough memory")

// A buffer is the memory behind one name, in all the graphs. Only a store has no twin on the host.
type buffer struct {
	device uintptr
	host   []byte
}

// host is a buffer's twin on the host, as numbers.
func host[T any](r *Runner, name string) []T {
	var element T
	b := r.buffers[name].host
	return unsafe.Slice((*T)(unsafe.Pointer(&b[0])), len(b)/int(unsafe.Sizeof(element)))
}

// allocStores reserves the stores, if they leave room for the weights and the graphs' working memory.
func (r *Runner) allocStores() error {
	const weightsAndSlack, workPerToken = 512 << 20, 128 << 10 // measured in fp32, and rounded up
	shape := r.shape(1)
	stores, float := r.model.Config.Stores(shape), r.Plan.Float.Size()
	need := weightsAndSlack
	for _, batch := range r.Plan.Batches {
		need += batch * r.grid.Tokens() * workPerToken * float / 4
	}
	for _, dims := range stores {
		need += graph.Elements(dims) * float
	}
	have, err := r.Memory.Available()
	if err != nil {
		return err
	}
	if need > have {
		each := (graph.Elements(stores[sam2.MemoryBank]) + graph.Elements(stores[sam2.PointerBank])) * float / r.Objects
		advice := "lower input-size"
		if fit := r.Objects - (need-have)/each - 1; fit > 0 {
			advice = fmt.Sprintf("lower max-objects to %d or less, or lower input-size", fit)
		}
		return fmt.Errorf("%w: max-objects=%d at input-size %d needs %d MiB, and %d MiB are free: %s",
			ErrMemory, r.Objects, r.Size, need>>20, have>>20, advice)
	}
	for name, dims := range stores {
		address, err := r.Memory.Alloc(graph.Elements(dims) * float)
		if err != nil {
			return fmt.Errorf("%w for max-objects=%d (%w): lower max-objects or input-size", ErrMemory, r.Objects, err)
		}
		r.buffers[name] = buffer{device: address}
	}
	return nil
}

// A program is a session, and the sizes of its inputs and outputs in bytes.
type program struct {
	*ort.Session
	bytes map[string]int
}

// prepare makes a session of a graph, and binds it to the buffers.
func (r *Runner) prepare(g *graph.Graph, batch int) (*program, error) {
	if r.Inspect != nil {
		r.Inspect(g)
	}
	options := ort.Options{Provider: r.Provider, Threads: r.Threads, NoCuDNN: r.Plan.Attention != sam2.Lengths}
	if r.Profile != "" {
		options.Profile = fmt.Sprintf("%s/%s-%d", r.Profile, g.Name, batch)
	}
	session, err := ort.NewSession(g, options)
	if err != nil {
		return nil, err
	}
	p := &program{Session: session, bytes: map[string]int{}}
	r.programs = append(r.programs, p)
	for _, v := range g.Inputs {
		err = errors.Join(err, r.bind(p, v.Name, v.Type, r.largest(v), batch))
	}
	for _, v := range g.Outputs {
		err = errors.Join(err, r.bind(p, v.Name, v.Type, v.Shape, batch))
	}
	return p, err
}

// largest is an input's shape, with room for the longest prompt.
func (r *Runner) largest(v *graph.Value) []int {
	if v.Name == sam2.Prompt {
		return []int{v.Dim(0), r.model.Config.TokenCount(r.MaxPoints), v.Dim(2)}
	}
	return v.Shape
}

// bind points an input or output at its buffer. The first to be bound makes the buffer, with room for as many rows as
// any graph has: the largest batch, or the prompt's candidates.
func (r *Runner) bind(p *program, name string, t graph.Type, shape []int, batch int) error {
	key, size := strings.TrimSuffix(name, sam2.Updated), graph.Elements(shape)*t.Size()
	b, ok := r.buffers[key]
	if !ok {
		room := size / batch * max(r.maxBatch(), r.model.Config.Candidates())
		var err, hostErr error
		b.device, err = r.Memory.Alloc(room)
		b.host, hostErr = r.Memory.AllocHost(room)
		if err := errors.Join(err, hostErr); err != nil {
			return fmt.Errorf("%w for the graphs' buffers (%w): lower max-objects or input-size", ErrMemory, err)
		}
		r.buffers[key] = b
	}
	tensor, err := ort.Wrap(r.Provider, b.device, t, shape)
	if err != nil {
		return err
	}
	p.Bind(name, tensor)
	p.bytes[name] = size
	return nil
}
