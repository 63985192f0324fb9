package runner

import (
	"errors"
	"fmt"
	"unsafe"

	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/sam2"
)

// ErrMemory is wrapped by the error for a device that cannot hold the banks.
var ErrMemory = errors.New("not enough memory")

// A buffer is the memory behind one name, in all of a lane's graphs. Only a store has no twin on the host.
type buffer struct {
	device uintptr
	host   []byte
}

// host is a buffer's twin on the host, as numbers.
func host[T any](l *lane, name string) []T {
	var element T
	b := l.buffers[name].host
	return unsafe.Slice((*T)(unsafe.Pointer(&b[0])), len(b)/int(unsafe.Sizeof(element)))
}

// row is row i of a buffer's twin on the host.
func row[T any](l *lane, name string, i, width int) []T { return host[T](l, name)[i*width:][:width] }

// allocStores reserves the stores, if they leave room for the weights and the graphs' working memory.
func (r *Runner) allocStores() (err error) {
	const slack = 360 << 20
	workPerToken := 56 << 10 // elements, as measured on the CPU
	if r.Plan.Batched {
		workPerToken = 32 << 10 // an estimate: fused attention keeps no blocks of scores
	}
	c, float := &r.model.Config, r.Plan.Float.Size()
	banks := r.bankRows() * c.MemoryChannels * float
	need := slack + r.model.Parameters*float + banks
	for _, l := range r.lanes {
		for _, batch := range l.Batches {
			need += batch * l.Tokens * workPerToken * float
		}
		for _, dims := range c.FrameStores(l.shape(1)) {
			need += graph.Elements(dims) * float
		}
	}
	have, err := r.Memory.Available()
	if err != nil {
		return err
	}
	if need > have || r.bankRows() > maxBankRows {
		advice := "lower input-size"
		if fit := min(r.Objects-(need-have)/(banks/r.Objects), r.Objects*maxBankRows/r.bankRows()) - 1; fit > 0 {
			advice = fmt.Sprintf("lower max-objects to %d or less, or lower input-size", fit)
		}
		return fmt.Errorf("%w: max-objects=%d needs %d MiB, and %d MiB are free: %s", ErrMemory, r.Objects, need>>20, have>>20, advice)
	}

	if r.bank.device, err = r.alloc(banks); err != nil {
		return err
	}
	for _, l := range r.lanes {
		l.buffers[sam2.Bank] = r.bank
		for name, dims := range c.FrameStores(l.shape(1)) {
			address, err := r.alloc(graph.Elements(dims) * float)
			if err != nil {
				return err
			}
			l.buffers[name] = buffer{device: address}
		}
	}
	return nil
}

// maxBankRows is the most that the graphs' indices can name.
const maxBankRows = 1<<31 - 1

func (r *Runner) alloc(size int) (uintptr, error) {
	address, err := r.Memory.Alloc(size)
	if err != nil {
		return 0, fmt.Errorf("%w for max-objects=%d (%w): lower max-objects or input-size", ErrMemory, r.Objects, err)
	}
	return address, nil
}

// buffer finds a buffer, or makes it with room for as many rows as any graph has: the largest batch, or the prompt's
// candidates.
func (l *lane) buffer(name string, rowSize int) (b buffer, err error) {
	b, ok := l.buffers[name]
	if ok {
		return b, nil
	}
	size := rowSize * max(l.maxBatch(), l.model.Config.Candidates())
	if b.device, err = l.alloc(size); err == nil {
		b.host, err = l.Memory.AllocHost(size)
	}
	l.buffers[name] = b
	return b, err
}

// uploadWeights puts each of the graphs' weights on the device, once.
func (r *Runner) uploadWeights(graphs []*graph.Graph) error {
	all, longest := map[*float32][]float32{}, 0
	for _, g := range graphs {
		for _, data := range g.Weights {
			if r.weights[&data[0]] == 0 {
				all[&data[0]], longest = data, max(longest, len(data))
			}
		}
	}
	if len(all) == 0 {
		return nil
	}
	staging, err := r.Memory.AllocHost(longest * r.Plan.Float.Size())
	if err != nil {
		return err
	}
	for start, data := range all {
		size := copy(staging, graph.Encode(r.Plan.Float, data))
		address, err := r.alloc(size)
		if err != nil {
			return err
		}
		if err := errors.Join(r.Memory.Upload(address, staging[:size]), r.Memory.Wait()); err != nil {
			return err
		}
		r.weights[start] = address
	}
	return nil
}
