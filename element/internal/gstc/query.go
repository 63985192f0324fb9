package gstc

// #include "gstc.h"
import "C"

// QueryType is a GstQueryType.
type QueryType uint32

// The queries that the elements answer.
const (
	QueryAllocation QueryType = C.GST_QUERY_ALLOCATION
	QueryLatency    QueryType = C.GST_QUERY_LATENCY
	QueryCaps       QueryType = C.GST_QUERY_CAPS
	QueryAcceptCaps QueryType = C.GST_QUERY_ACCEPT_CAPS
)

// Serialized reports whether queries of this type keep their place among the buffers.
func (t QueryType) Serialized() bool { return t&C.GST_QUERY_TYPE_SERIALIZED != 0 }

// A Query is a borrowed GstQuery.
type Query struct{ p *C.GstQuery }

// Type returns the query's type.
func (q Query) Type() QueryType { return QueryType(q.p._type) }

// OfferAnyCaps answers a caps query with whatever was asked for.
func (q Query) OfferAnyCaps() {
	var filter *C.GstCaps
	C.gst_query_parse_caps(q.p, &filter)
	if filter == nil {
		filter = C.gst_caps_new_any()
		defer C.gst_caps_unref(filter)
	}
	C.gst_query_set_caps_result(q.p, filter)
}

// AcceptCaps answers an accept-caps query with yes.
func (q Query) AcceptCaps() { C.gst_query_set_accept_caps_result(q.p, C.TRUE) }

// AllowVideoMeta lets the sender of an allocation query use any stride, which spares decoders a copy.
func (q Query) AllowVideoMeta() {
	C.gst_query_add_allocation_meta(q.p, C.gst_video_meta_api_get_type(), nil)
}

// ForbidCropMeta makes the sender of an allocation query do its own cropping, so that buffers match their caps.
func (q Query) ForbidCropMeta() {
	var index C.guint
	for C.gst_query_find_allocation_meta(q.p, C.gst_video_crop_meta_api_get_type(), &index) != 0 {
		C.gst_query_remove_nth_allocation_meta(q.p, index)
	}
}

// ReserveBuffers asks the sender of an allocation query for n more buffers, as far as each pool's maximum allows.
// It returns how many that is.
func (q Query) ReserveBuffers(n int) (granted int) {
	granted = n
	if C.gst_query_get_n_allocation_pools(q.p) == 0 {
		var caps *C.GstCaps
		var info C.GstVideoInfo
		C.gst_query_parse_allocation(q.p, &caps, nil)
		if caps == nil || C.gst_video_info_from_caps(&info, caps) == 0 {
			return granted
		}
		C.gst_query_add_allocation_pool(q.p, nil, C.guint(info.size), 0, 0)
	}
	for i := range C.gst_query_get_n_allocation_pools(q.p) {
		var pool *C.GstBufferPool
		var size, least, most C.guint
		C.gst_query_parse_nth_allocation_pool(q.p, i, &pool, &size, &least, &most)
		more := n
		if most != 0 {
			more = max(min(n, int(most)-int(least)), 0)
		}
		granted = min(granted, more)
		C.gst_query_set_nth_allocation_pool(q.p, i, pool, size, least+C.guint(more), most)
		if pool != nil {
			C.gst_object_unref(C.gpointer(pool))
		}
	}
	return granted
}
