package cuda

import (
	"errors"
	"unsafe"

	"masktrack/engine/internal/device"
)

// Capture records a CUDA graph, which lasts until Free.
//
// The runtime can do this too, but it waits for the stream after each replay, and while it captures it forbids every
// thread of the process to allocate, the decoders' included.
func (g *GPU) Capture(work func() error) (replay func() error, err error) {
	// A decoder that shares the context spoils a capture by waiting for all of it, as it may when it starts.
	const attempts, spoilt = 5, 901
	for range attempts {
		var f failure
		if replay, err = g.capture(work); !errors.As(err, &f) || f.code != spoilt {
			break
		}
	}
	return replay, err
}

func (g *GPU) capture(work func() error) (replay func() error, err error) {
	const relaxed = 2
	d, stream := g.driver, g.Streams[device.Compute]
	if err := d.call("cuStreamBeginCapture_v2", stream, relaxed); err != nil {
		return nil, err
	}
	var graph, executable uintptr
	func() {
		defer func() { // also after a panic, or the stream would never work again
			ended := d.call("cuStreamEndCapture", stream, uintptr(unsafe.Pointer(&graph)))
			err = errors.Join(g.own(graph, "cuGraphDestroy", ended), err)
		}()
		err = work()
	}()
	if err == nil {
		err = g.checkNodes(graph)
	}
	if err == nil {
		err = d.call("cuGraphInstantiateWithFlags", uintptr(unsafe.Pointer(&executable)), graph, 0)
	}
	if g.own(executable, "cuGraphExecDestroy", err) != nil {
		return nil, err
	}
	return func() error { return d.call("cuGraphLaunch", executable, stream) }, nil
}

// checkNodes refuses a graph that depends on the host. Some of the runtime's operators pass their arguments in a buffer
// there, which a callback then frees: a replay would read it afterwards, and free it again.
func (g *GPU) checkNodes(graph uintptr) error {
	const copyNode, hostNode, hostMemory = 1, 3, 1
	var count uintptr
	if err := g.driver.call("cuGraphGetNodes", graph, 0, uintptr(unsafe.Pointer(&count))); err != nil {
		return err
	} else if count == 0 {
		return errors.New("nothing was captured: the work went to another stream")
	}
	nodes := make([]uintptr, count)
	if err := g.driver.call("cuGraphGetNodes", graph, uintptr(unsafe.Pointer(&nodes[0])), uintptr(unsafe.Pointer(&count))); err != nil {
		return err
	}
	for _, node := range nodes {
		var kind int32
		var params struct { // CUDA_MEMCPY3D
			_      [4]uint64
			source int32
			_      [164]byte
		}
		err := g.driver.call("cuGraphNodeGetType", node, uintptr(unsafe.Pointer(&kind)))
		if err == nil && kind == copyNode {
			err = g.driver.call("cuGraphMemcpyNodeGetParams", node, uintptr(unsafe.Pointer(&params)))
		}
		if err != nil {
			return err
		}
		if kind == hostNode || params.source == hostMemory {
			return errors.New("an operator takes its arguments from the host, so its run cannot be replayed")
		}
	}
	return nil
}
