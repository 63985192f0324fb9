package tracker

import (
	"fmt"

	"masktrack/element/internal/fleet"
	"masktrack/element/internal/gstc"
	"masktrack/engine"
)

// shareContext tells the pipeline of the GPU's context, for the decoders that a decodebin makes before it is linked.
func (t *tracker) shareContext() {
	if gpu, ok := fleet.FirstGPU(t.Settings().device); ok {
		t.element.ShareCUDAContext(gpu)
	}
}

// expectsGPU reports whether the model was to run on a GPU, even if it has since fallen back.
func (t *tracker) expectsGPU() bool {
	if r := t.run.Load(); r != nil {
		return r.lease.ExpectedGPU()
	}
	_, ok := fleet.FirstGPU(t.Settings().device)
	return ok
}

// seat is nil unless the camera is running, and some engine was to be on a GPU.
func (c *camera) seat() *fleet.Seat {
	r, s := c.tracker.run.Load(), c.stream.Load()
	if r == nil || s == nil || !r.lease.ExpectedGPU() {
		return nil
	}
	return s.intake.earlySeat(r)
}

// lendContext answers a query for a CUDA context, if the camera is tracked on a GPU. A decoder is made for one GPU, and
// would pass over the context of any other and make its own.
func (c *camera) lendContext(query gstc.Query) bool {
	gpu, ok := fleet.FirstGPU(c.tracker.fixedSettings().device)
	if seat := c.seat(); seat != nil {
		gpu, ok = seat.GPU()
	}
	if decoders, known := c.sink.GPUUpstream(); known {
		gpu = decoders
	}
	return ok && query.SetCUDAContext(gpu)
}

// forwardQuery takes CUDA memory out of the answer where frames are not to stay on a GPU. That is known before the
// model has loaded, so no camera waits. Should the model then fall back, a neighbour that has nothing else may go on.
func (c *camera) forwardQuery(from gstc.Pad, query gstc.Query) bool {
	ok := from.ForwardQuery(query)
	if !ok || !query.OffersCUDA() {
		return ok
	}
	if !c.tracker.expectsGPU() {
		query.RefuseCUDA()
	} else if seat := c.seat(); seat != nil && (seat.Pool() == nil || !gstc.SuitsCUDA(c.sink, c.src)) {
		query.AvoidCUDA()
	}
	return true
}

// leaveLostGPUs has the decoders think again, if their engine has turned out to run on the CPU.
func (t *tracker) leaveLostGPUs() {
	for _, c := range t.cameraList() {
		if seat := c.seat(); seat != nil {
			if _, ok := seat.GPU(); !ok {
				c.sink.PushEvent(gstc.NewReconfigure())
			}
		}
	}
}

// warnOfDownloads tells of the first frame that a pool does not take: it is full, or the driver cannot copy from there.
func (t *tracker) warnOfDownloads(r *run, pool *engine.FramePool, why error) {
	if !r.downloaded.Swap(true) {
		t.element.Warn(gstc.CauseSettings, fmt.Sprintf("some frames cannot stay on GPU %d, so they go through system memory: %v", pool.GPU(), why))
	}
}
