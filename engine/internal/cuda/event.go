package cuda

import (
	"time"
	"unsafe"

	"masktrack/engine/internal/device"
)

const (
	blockingEvent = 1 // a wait for it sleeps, where it would otherwise spin on a core that the decoders need
	untimedEvent  = 2
)

type event struct {
	gpu    *GPU
	handle uintptr
}

// NewEvent makes an event that lasts until Free.
func (g *GPU) NewEvent() (device.Event, error) {
	e := &event{gpu: g}
	err := g.driver.call("cuEventCreate", uintptr(unsafe.Pointer(&e.handle)), blockingEvent)
	return e, g.own(e.handle, "cuEventDestroy_v2", err)
}

func (e *event) Record(q device.Queue) error {
	return e.gpu.driver.call("cuEventRecord", e.handle, e.gpu.Streams[q])
}

func (e *event) Hold(q device.Queue) error {
	return e.gpu.driver.call("cuStreamWaitEvent", e.gpu.Streams[q], e.handle, 0)
}

func (e *event) Wait() error {
	return e.gpu.driver.inContext(e.gpu.context, func() error { return e.gpu.driver.call("cuEventSynchronize", e.handle) })
}

func (e *event) Since(earlier device.Event) (time.Duration, error) {
	var milliseconds float32
	err := e.gpu.driver.inContext(e.gpu.context, func() error {
		return e.gpu.driver.call("cuEventElapsedTime", uintptr(unsafe.Pointer(&milliseconds)), earlier.(*event).handle, e.handle)
	})
	return time.Duration(float64(milliseconds) * float64(time.Millisecond)), err
}
