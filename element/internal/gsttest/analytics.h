#include <gst/gst.h>
#include <gst/video/video.h>

gchar *gsttest_describe_analytics (GstBuffer *buffer);
void gsttest_add_classified (GstBuffer *buffer, gint x, gint y, gint w, gint h);
