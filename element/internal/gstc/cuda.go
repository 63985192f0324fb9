package gstc

// #include "cuda.h"
import "C"

import (
	"unsafe"

	"masktrack/internal/gstcuda"
)

// VideoOrCUDACaps is VideoCaps, and the video that can stay on a GPU.
var VideoOrCUDACaps = VideoCaps + "; " + gstcuda.Caps

// InCUDAMemory reports whether the buffer's pixels are on a GPU. Reading them as any other's would download them.
func (b Buffer) InCUDAMemory() bool { return gstcuda.InMemory(unsafe.Pointer(b.p)) }

// OnGPU reports whether ReadOnGPU can take a buffer.
func (f *Format) OnGPU(b Buffer) bool {
	return gstcuda.Holds(unsafe.Pointer(b.p), unsafe.Pointer(&f.info))
}

// ReadOnGPU lends a buffer's picture to use, where it is.
func (f *Format) ReadOnGPU(b Buffer, use func(gstcuda.Frame) error) error {
	return gstcuda.Read(unsafe.Pointer(b.p), unsafe.Pointer(&f.info), use)
}

// IsCUDA reports whether the caps name CUDA memory.
func (c Caps) IsCUDA() bool { return C.gstc_has_cuda(c.p) != 0 }

// InSystemMemory trades a caps event for one that does not name CUDA memory.
func (e Event) InSystemMemory() Event {
	if !e.Caps().IsCUDA() {
		return e
	}
	defer e.Unref()
	caps := C.gstc_caps_in_memory(e.Caps().p, C.FALSE)
	defer C.gst_caps_unref(caps)
	return Event{C.gst_event_new_caps(caps)}
}

// InCUDAMemoryFor trades a caps event for the same in CUDA memory, if a source pad can send that.
func (e Event) InCUDAMemoryFor(src Pad) Event {
	caps, taken := C.gstc_caps_in_memory(e.Caps().p, C.TRUE), C.gstc_cuda_caps_downstream(src.p, nil)
	defer C.gst_caps_unref(caps)
	defer C.gst_caps_unref(taken)
	if C.gst_caps_can_intersect(caps, taken) == 0 {
		return e
	}
	e.Unref()
	return Event{C.gst_event_new_caps(caps)}
}

// result lends the answer to a caps query, or nil.
func (q Query) result() (caps *C.GstCaps) {
	if q.Type() == QueryCaps {
		C.gst_query_parse_caps_result(q.p, &caps)
	}
	return caps
}

// OffersNothing reports whether a caps query has been answered with no caps.
func (q Query) OffersNothing() bool { return q.result() != nil && C.gst_caps_is_empty(q.result()) != 0 }

// OffersCUDA reports whether a caps query has CUDA memory in its answer, or an accept-caps query asks about that.
func (q Query) OffersCUDA() bool {
	caps := q.result()
	if q.Type() == QueryAcceptCaps {
		C.gst_query_parse_accept_caps(q.p, &caps)
	}
	return Caps{caps}.IsCUDA()
}

// RefuseCUDA takes CUDA memory out of the answer to a query that OffersCUDA.
func (q Query) RefuseCUDA() {
	if q.Type() == QueryAcceptCaps {
		C.gst_query_set_accept_caps_result(q.p, C.FALSE)
		return
	}
	rest := C.gstc_caps_part(q.result(), C.FALSE)
	defer C.gst_caps_unref(rest)
	C.gst_query_set_caps_result(q.p, rest)
}

// AvoidCUDA is RefuseCUDA, but only where that leaves the sender a choice.
func (q Query) AvoidCUDA() {
	if q.Type() != QueryCaps {
		return
	}
	rest := C.gstc_caps_part(q.result(), C.FALSE)
	defer C.gst_caps_unref(rest)
	if C.gst_caps_is_empty(rest) == 0 {
		C.gst_query_set_caps_result(q.p, rest)
	}
}

// SuitsCUDA reports whether CUDA memory may be offered on a pair of pads, beyond what caps tell: the decoder upstream will
// give one of its formats, and no sink that gets its frames would take it only because it takes anything.
func SuitsCUDA(sink, src Pad) bool { return C.gstc_suits_cuda(sink.p, src.p) != 0 }

// LeaveRefusedCUDA takes CUDA memory out of a source pad's caps, if what has been linked downstream since cannot take it. The
// decoder changes its memory by itself, but too late for the frames that are on their way. GStreamer downloads those.
func (p Pad) LeaveRefusedCUDA() { C.gstc_pad_leave_refused_cuda(p.p) }

// OfferCUDAOf has a sink pad that knows only system memory accept CUDA memory too, and offer what src can send of that. src
// must outlive it.
func (p Pad) OfferCUDAOf(src Pad) { C.gstc_pad_offer_cuda_of(p.p, src.p) }

// GPUUpstream is that of the nearest element upstream of a sink pad that is bound to one.
func (p Pad) GPUUpstream() (gpu int, known bool) {
	gpu = int(C.gstc_gpu_upstream(p.p))
	return gpu, gpu >= 0
}

// DecodeOnGPUOf has a decodebin prefer NVDEC on the GPU whose context is lent downstream of src, and take it only as a last
// resort where none is. src must outlive it.
func (e Element) DecodeOnGPUOf(src Pad) { C.gstc_decode_on_gpu_of(e.p, src.p) }

// AsksForCUDAContext reports whether the query is a decoder's or an encoder's for that.
func (q Query) AsksForCUDAContext() bool {
	var kind *C.gchar
	return q.p._type == C.GST_QUERY_CONTEXT && C.gst_query_parse_context_type(q.p, &kind) != 0 && C.GoString(kind) == C.GSTC_CUDA_CONTEXT
}

// SetCUDAContext answers such a query with the process's context on a GPU, if there is one.
func (q Query) SetCUDAContext(gpu int) bool {
	context := (*C.GstContext)(gstcuda.Context(gpu))
	if context != nil {
		C.gst_query_set_context(q.p, context)
	}
	return context != nil
}

// ShareCUDAContext leaves the process's context on a GPU with the bins that the element is in, for any element that asks.
func (e Element) ShareCUDAContext(gpu int) {
	if context := (*C.GstContext)(gstcuda.Context(gpu)); context != nil {
		C.gst_element_post_message(e.p, C.gst_message_new_have_context(&e.p.object, C.gst_context_ref(context)))
	}
}
