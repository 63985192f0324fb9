package runner

import (
	"cmp"
	"errors"
	"unsafe"

	"masktrack/engine/internal/device"
	"masktrack/engine/internal/frames"
)

// A Step is work that has been queued on the device: inputs go up, graphs run, and outputs come down. Its Wait must be
// called once.
//
// The graphs' buffers belong to whichever step is computing. So with the Overlapped rung each step has copies of its
// own on the device, which the Up and Down queues fill and empty meanwhile.
type Step struct {
	runner  *Runner
	mirrors map[string]mirror
	scaler  frames.Scaler
	arrived device.Event    // its inputs are on the device
	made    device.Event    // its outputs are ready to come down
	fetched device.Event    // and have
	marks   [3]device.Event // on Compute: its start, and the end of each stage

	up, down []transfer // not queued yet
	stages   []stage
	collect  func() error // takes the outputs in
	err      error        // the first; nothing more is queued after it
}

// A mirror is a Step's copies of a buffer.
type mirror struct {
	host    []byte
	staging uintptr // only with the Overlapped rung
}

type transfer struct {
	mirror
	buffer uintptr
}

func (r *Runner) makeSteps() (err error) {
	r.idle = make(chan *Step, r.Plan.StepsInFlight())
	for range cap(r.idle) {
		s := &Step{runner: r, mirrors: map[string]mirror{}, scaler: frames.Scaler{Device: r.Device}}
		for _, event := range []*device.Event{&s.arrived, &s.made, &s.fetched, &s.marks[0], &s.marks[1], &s.marks[2]} {
			if *event, err = r.Device.NewEvent(); err != nil {
				return err
			}
		}
		r.idle <- s
	}
	return nil
}

// start queues a step, which queue describes. It blocks while the plan's StepsInFlight have not been waited for.
func (r *Runner) start(queue func(*Step)) *Step {
	s, queued := <-r.idle, false
	s.up, s.down, s.stages, s.collect, s.err = s.up[:0], s.down[:0], s.stages[:0], nil, nil
	defer func() {
		if !queued { // a panic, which must not cost the runner its steps
			s.err = errors.New("not queued")
			_ = s.Wait()
		}
	}()
	queue(s)
	queued = true
	return s
}

// do makes a call to the device, unless one has failed.
func (s *Step) do(call func(device.Device) error) {
	if s.err == nil {
		s.err = call(s.runner.Device)
	}
}

// input is room for the first n elements of a buffer, which the next run sends up.
func input[T any](s *Step, name string, n int) []T { return mirrored[T](s, &s.up, name, n) }

// output is where the first n elements of a buffer will be for collect, as they are after the next run.
func output[T any](s *Step, name string, n int) []T { return mirrored[T](s, &s.down, name, n) }

func mirrored[T any](s *Step, transfers *[]transfer, name string, n int) []T {
	b, m := s.runner.buffers[name], s.mirrors[name]
	if m.host == nil {
		s.do(func(d device.Device) (err error) { m.host, err = d.AllocHost(b.size); return err })
		if s.runner.Plan.Rungs.Has(Overlapped) {
			s.do(func(d device.Device) (err error) { m.staging, err = d.Alloc(b.size); return err })
		}
		if s.err != nil {
			return make([]T, n)
		}
		s.mirrors[name] = m
	}
	var element T
	m.host = m.host[:n*int(unsafe.Sizeof(element))]
	*transfers = append(*transfers, transfer{m, b.address})
	return unsafe.Slice((*T)(unsafe.Pointer(&m.host[0])), n)
}

// run sends the inputs up, launches a graph and fetches the outputs. A step may have inputs only for its first run, and
// outputs only for one.
func (s *Step) run(launch func(size) error, size size) {
	s.send()
	if len(s.stages) == 0 {
		s.do(func(device.Device) error { return s.marks[0].Record(device.Compute) })
	}
	s.do(func(device.Device) error { return launch(size) })
	s.fetch()
}

func (s *Step) send() {
	if len(s.up) == 0 || !s.runner.Plan.Rungs.Has(Overlapped) {
		s.each(s.up, func(d device.Device, t transfer) error { return d.Upload(device.Compute, t.buffer, t.host) })
	} else {
		s.each(s.up, func(d device.Device, t transfer) error { return d.Upload(device.Up, t.staging, t.host) })
		s.handOver(s.arrived, device.Up, device.Compute)
		s.each(s.up, func(d device.Device, t transfer) error { return d.Copy(t.buffer, t.staging, len(t.host)) })
	}
	s.up = s.up[:0]
}

func (s *Step) fetch() {
	if len(s.down) == 0 || !s.runner.Plan.Rungs.Has(Overlapped) {
		s.each(s.down, func(d device.Device, t transfer) error { return d.Download(device.Compute, t.host, t.buffer) })
	} else {
		s.each(s.down, func(d device.Device, t transfer) error { return d.Copy(t.staging, t.buffer, len(t.host)) })
		s.handOver(s.made, device.Compute, device.Down)
		s.each(s.down, func(d device.Device, t transfer) error { return d.Download(device.Down, t.host, t.staging) })
		s.do(func(device.Device) error { return s.fetched.Record(device.Down) })
	}
	s.down = s.down[:0]
}

func (s *Step) each(transfers []transfer, queue func(device.Device, transfer) error) {
	for _, t := range transfers {
		s.do(func(d device.Device) error { return queue(d, t) })
	}
}

// handOver makes one queue wait for what is on another so far.
func (s *Step) handOver(event device.Event, from, to device.Queue) {
	s.do(func(device.Device) error { return errors.Join(event.Record(from), event.Hold(to)) })
}

// copyOut queues a copy from a place in a buffer.
func (s *Step) copyOut(to uintptr, name string, offset, size int) {
	s.do(func(d device.Device) error { return d.Copy(to, s.runner.buffers[name].address+uintptr(offset), size) })
}

// end closes a stage of the step, which is to count as work on so many items. Every step has one or two.
func (s *Step) end(total *Time, items int) {
	if s.runner.testing.running {
		total = nil
	}
	s.stages = append(s.stages, stage{total, items})
	s.err = cmp.Or(s.err, s.marks[len(s.stages)].Record(device.Compute)) // in any case, for Wait
}

// Wait returns when the step is done, and has given its objects what it found. Any goroutine may call it.
func (s *Step) Wait() error {
	defer func() { s.runner.idle <- s }()
	if err := cmp.Or(s.err, s.fetched.Wait(), s.marks[len(s.stages)].Wait()); err != nil {
		return err
	}
	for i, stage := range s.stages {
		spent, err := s.marks[i+1].Since(s.marks[i])
		if err != nil {
			return err
		}
		s.runner.clock.add(stage, spent)
	}
	if s.collect == nil {
		return nil
	}
	return s.collect()
}
