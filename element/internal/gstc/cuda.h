#include "gstc.h"

#define GSTC_CUDA_CONTEXT "gst.cuda.context"

/* cuda.c */
gboolean gstc_has_cuda (const GstCaps *caps);
GstCaps *gstc_caps_part (const GstCaps *caps, gboolean cuda);
GstCaps *gstc_caps_in_memory (const GstCaps *caps, gboolean cuda);
gboolean gstc_suits_cuda (GstPad *sink, GstPad *src);
gint gstc_gpu_upstream (GstPad *sink);
GstCaps *gstc_cuda_caps_downstream (GstPad *src, GstCaps *filter);
void gstc_pad_leave_refused_cuda (GstPad *src);
void gstc_pad_offer_cuda_of (GstPad *sink, GstPad *src);

/* nvdec.c */
gint gstc_gpu_of (GstElement *element);
void gstc_decode_on_gpu_of (GstElement *decodebin, GstPad *src);
