package cuda

import (
	"cmp"
	"unsafe"

	"masktrack/engine/internal/device"
)

// These are for memory and streams that others have made, such as a decoder, in any context and on any GPU. A context of 0
// is this GPU's own. Any goroutine may call them.

// DefaultStream names a context's null stream.
const DefaultStream = 1

// PrimaryContext gives the context that ONNX Runtime uses on a GPU, and the driver's handle on that. It is never released.
func PrimaryContext(library string, index int) (context uintptr, handle int, err error) {
	g, err := find(library, index)
	if err == nil {
		err = g.retain()
	}
	if err != nil {
		return 0, 0, err
	}
	return g.context, int(g.handle), nil
}

// Await sleeps until a stream has done what is on it now. The driver's own call for that would spin.
func (g *GPU) Await(context, stream uintptr) error {
	d := g.driver
	return d.inContext(cmp.Or(context, g.context), func() error {
		var event uintptr
		if err := d.call("cuEventCreate", uintptr(unsafe.Pointer(&event)), blockingEvent|untimedEvent); err != nil {
			return err
		}
		return cmp.Or(d.call("cuEventRecord", event, stream), d.call("cuEventSynchronize", event), d.call("cuEventDestroy_v2", event))
	})
}

// A Span is some bytes to copy.
type Span struct {
	To, From uintptr
	Size     int
}

// Import copies to this GPU, on the Up queue, and waits for that.
func (g *GPU) Import(spans ...Span) error {
	stream := g.Streams[device.Up]
	err := g.driver.inContext(g.context, func() (err error) {
		for _, s := range spans {
			err = cmp.Or(err, g.driver.call("cuMemcpyAsync", s.To, s.From, uintptr(s.Size), stream))
		}
		return err
	})
	return cmp.Or(err, g.Await(0, stream)) // in any case, since one copy may be under way
}

// Read copies to any memory of the host, and waits for that.
func (g *GPU) Read(to []byte, context, from uintptr) error {
	return g.driver.inContext(cmp.Or(context, g.context), func() error {
		return g.driver.call("cuMemcpyDtoH_v2", uintptr(unsafe.Pointer(&to[0])), from, uintptr(len(to)))
	})
}
