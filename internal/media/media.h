#include <stdlib.h>
#include <gst/app/app.h>
#include <gst/video/video.h>

/* cgo cannot call a variadic function. */
static inline void
media_set_text (GstElement *element, const gchar *property, const gchar *text)
{
  g_object_set (element, property, text, NULL);
}
