package runner

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/ort"
	"masktrack/engine/internal/sam2"
)

// A program is one graph at one batch size, bound to its lane's buffers.
type program struct {
	*ort.Session
	lane  *lane
	batch int
	build func(sam2.Shape) *graph.Graph // only while opening, since it holds on to the model
	bytes map[string]int                // of each input and output
}

func (l *lane) plan(build func(sam2.Shape) *graph.Graph, batch int) *program {
	p := &program{lane: l, batch: batch, build: build, bytes: map[string]int{}}
	l.programs = append(l.programs, p)
	return p
}

// prepare makes the programs' sessions, several at a time, and binds them on this thread, which is the device's.
func (r *Runner) prepare(programs []*program) error {
	graphs, errs := make([]*graph.Graph, len(programs)), make([]error, len(programs))
	turns := make(chan struct{}, min(cmp.Or(r.Threads, runtime.GOMAXPROCS(0)), 8))
	var wg sync.WaitGroup
	for i, p := range programs {
		turns <- struct{}{}
		wg.Go(func() {
			runtime.LockOSThread() // for good: the runtime changes the thread's floating-point mode and CUDA device
			defer func() {
				if failure := recover(); failure != nil {
					errs[i] = fmt.Errorf("cannot build the model's graphs: %v", failure)
				}
				<-turns
			}()
			graphs[i], errs[i] = p.start()
		})
	}
	wg.Wait()
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	if err := r.uploadWeights(graphs); err != nil {
		return err
	}
	for i, p := range programs {
		if err := p.bindAll(graphs[i]); err != nil {
			return err
		}
	}
	return nil
}

func (p *program) start() (g *graph.Graph, err error) {
	l := p.lane
	g, p.build = p.build(l.shape(p.batch)), nil
	if l.Inspect != nil {
		l.Inspect(g)
	}
	options := ort.Options{Provider: l.Provider, Threads: l.Threads, NoCuDNN: l.Plan.Attention != sam2.Lengths}
	if l.Profile != "" {
		options.Profile = fmt.Sprintf("%s/%s-%v-%d", l.Profile, g.Name, l, p.batch)
	}
	p.Session, err = ort.NewSession(g, options)
	return g, err
}

func (p *program) bindAll(g *graph.Graph) (err error) {
	for _, v := range append(g.Inputs[:len(g.Inputs):len(g.Inputs)], g.Outputs...) {
		shape := v.Shape
		if slices.Contains(shape, graph.Any) { // a prompt: make room for the longest
			shape = []int{v.Dim(0), p.lane.model.Config.TokenCount(p.lane.MaxPoints), v.Dim(2)}
		}
		if data, ok := g.Weights[v]; ok {
			err = p.bindTo(p.lane.weights[&data[0]], v.Name, v.Type, shape)
		} else {
			err = p.bind(v.Name, v.Type, shape)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// bind points an input or output at the lane's buffer of that name.
func (p *program) bind(name string, t graph.Type, shape []int) error {
	p.bytes[name] = graph.Elements(shape) * t.Size()
	b, err := p.lane.buffer(strings.TrimSuffix(name, sam2.Updated), p.bytes[name]/p.batch)
	if err != nil {
		return err
	}
	return p.bindTo(b.device, name, t, shape)
}

func (p *program) bindTo(address uintptr, name string, t graph.Type, shape []int) error {
	tensor, err := ort.Wrap(p.lane.Provider, address, t, shape)
	if err == nil {
		p.Bind(name, tensor)
	}
	return err
}

// run uploads the named inputs, runs the graph, downloads the named outputs, and waits for it all.
func (p *program) run(uploads, downloads []string) (err error) {
	memory, buffers := p.lane.Memory, p.lane.buffers
	defer func() { err = errors.Join(err, memory.Wait()) }()
	for _, name := range uploads {
		if err := memory.Upload(buffers[name].device, buffers[name].host[:p.bytes[name]]); err != nil {
			return err
		}
	}
	if err := p.Run(); err != nil {
		return err
	}
	for _, name := range downloads {
		if err := memory.Download(buffers[name].host[:p.bytes[name]], buffers[name].device); err != nil {
			return err
		}
	}
	return nil
}
