/* GstAnalytics, found at run time: the plugin may have been built on a GStreamer that lacks it. */
#ifndef MASKTRACK_ANALYTICS_H
#define MASKTRACK_ANALYTICS_H

#include <gst/gst.h>
#include <gst/video/video.h>

typedef struct {
  guint id;
  GQuark label;
  gboolean visible;
  gint x, y, w, h;
  gfloat confidence;
  guint8 *pixels;               /* w * h of them from g_malloc, or NULL */
  guint8 region;                /* their value on the object */
} GstcObject;

gboolean gstc_analytics_load (void *library);
gboolean gstc_analytics_segments (void);
void gstc_analytics_add (GstBuffer *buffer, GQuark owner, const GstcObject *objects, gsize n);
gboolean gstc_analytics_has (GstBuffer *buffer, GQuark owner);
void gstc_analytics_remove (GstBuffer *buffer, GQuark owner);
void gstc_analytics_stop_leak (GstBuffer *to, GstBuffer *from, GQuark owner, GQuark change, gpointer data);
GArray *gstc_analytics_detections (GstBuffer *buffer, GQuark except);

#endif
