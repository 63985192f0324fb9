package runner

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/ort"
	"masktrack/engine/internal/sam2"
)

// A program is one graph in a session, with its weights and stores bound.
type program struct {
	*ort.Session
	lane    *lane
	batch   int // or graph.Any
	longest int // the most keys in a bank, or tokens in a prompt, that it is given

	build   func(sam2.Shape) *graph.Graph // only while opening, since it holds on to the model
	values  []graph.Value                 // the inputs and outputs that lie in buffers
	replays map[size]func() error
}

// A size is what a run gives to the dimensions that its graph leaves open.
type size struct{ batch, length int }

func (l *lane) newProgram(build func(sam2.Shape) *graph.Graph, batch, longest int) *program {
	p := &program{lane: l, batch: batch, longest: longest, build: build, replays: map[size]func() error{}}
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
	sizes := map[string]int{}
	for i, p := range programs {
		if err := p.bind(graphs[i]); err != nil {
			return err
		}
		for _, v := range p.values {
			sizes[v.Name] = max(sizes[v.Name], graph.Elements(p.dims(v, size{p.lane.maxBatch(), p.longest}))*v.Type.Size())
		}
	}
	return r.allocBuffers(sizes)
}

func (p *program) start() (g *graph.Graph, err error) {
	l := p.lane
	g, p.build = p.build(l.shape(p.batch)), nil
	if l.Plan.Rungs.Has(Captured) {
		g.SplitBiases()
	}
	if l.Inspect != nil {
		l.Inspect(g)
	}
	options := ort.Options{
		Provider: l.Provider, Threads: l.Threads, Workspace: l.workspace,
		NoCuDNN: l.Plan.Attention != sam2.Lengths || g.Name != "track", // only banks are long enough to repay its compiling
		Queued:  l.Provider.CUDA && l.Plan.Rungs.Has(Captured|Overlapped),
	}
	if l.Profile != "" {
		options.Profile = fmt.Sprintf("%s/%s-%v-%d", l.Profile, g.Name, l, max(p.batch, 0))
	}
	p.Session, err = ort.NewSession(g, options)
	return g, err
}

// bind sets the inputs that are the same in every run, and lists the other values.
func (p *program) bind(g *graph.Graph) error {
	l := p.lane
	for _, v := range slices.Concat(g.Inputs, g.Outputs) {
		address := l.stores[v.Name].address
		if v.Name == sam2.Bank {
			address = l.bank
		} else if g.Weights[v] != nil {
			address = l.weights[keyOf(g, v)]
		}
		if address == 0 {
			p.values = append(p.values, graph.Value{Name: v.Name, Type: v.Type, Shape: v.Shape}) // without its graph
			continue
		}
		tensor, err := ort.Wrap(l.Provider, address, v.Type, v.Shape)
		if err != nil {
			return err
		}
		p.Bind(v.Name, tensor)
	}
	return nil
}

func (p *program) dims(v graph.Value, s size) []int {
	return p.lane.shape(p.batch).Dims(&v, s.batch, s.length)
}

// launch queues a run on the buffers.
func (p *program) launch(s size) error {
	if replay := p.replays[s]; replay != nil {
		return replay()
	}
	return p.lane.Device.Launch(p.run(s))
}

// capture is launch, and also makes each later one of that size a replay. The run that comes first loads the kernels.
func (p *program) capture(s size) (err error) {
	if p.replays[s] != nil {
		return p.launch(s)
	}
	l, run := p.lane, p.run(s)
	launch := func() error {
		return l.Device.Launch(func() error {
			if err := run(); err != nil || l.workspace.Fitted {
				return err
			}
			return errors.New("a run did not keep to the workspace, so it cannot be replayed")
		})
	}
	if err = launch(); err == nil {
		p.replays[s], err = l.Device.Capture(launch)
	}
	return err
}

// run looks the buffers up now, since a stand-in device makes the run later and on any thread.
func (p *program) run(s size) func() error {
	addresses := make([]uintptr, len(p.values))
	for i, v := range p.values {
		addresses[i] = p.lane.buffers[v.Name].address
	}
	return func() error {
		tensors := ort.Tensors{}
		defer tensors.Destroy()
		for i, v := range p.values {
			tensor, err := ort.Wrap(p.lane.Provider, addresses[i], v.Type, p.dims(v, s))
			if err != nil {
				return err
			}
			tensors[v.Name] = tensor
		}
		return p.Run(tensors)
	}
}
