#include "gstc.h"

GstCaps *gstc_sane_caps (const GstCaps *caps);
GstBuffer *gstc_repack (const GstVideoInfo *info, GstBuffer *buffer);
GstVideoConverter *gstc_fitter_new (const GstVideoInfo *from, const GstVideoInfo *to, gint x, gint y, gint width, gint height);
gboolean gstc_fit (GstVideoConverter *converter, GstVideoInfo *from, GstBuffer *in, GstVideoInfo *to, GstBuffer *out);
