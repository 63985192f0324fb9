#include <stdlib.h>
#include <gst/app/app.h>
#include <gst/video/video.h>

/* cgo cannot call a variadic function. */
static inline void
media_set_text (GstElement *element, const gchar *property, const gchar *text)
{
  g_object_set (element, property, text, NULL);
}

static inline GstPadProbeReturn
media_await_key_frame (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  return GST_BUFFER_FLAG_IS_SET (GST_PAD_PROBE_INFO_BUFFER (info), GST_BUFFER_FLAG_DELTA_UNIT) ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_REMOVE;
}

static inline void
media_guard_decoder (GstBin *source, GstBin *parent, GstElement *element, gpointer unused)
{
  if (GST_IS_VIDEO_DECODER (element))
    gst_pad_add_probe (GST_VIDEO_DECODER_SINK_PAD (element), GST_PAD_PROBE_TYPE_BUFFER, media_await_key_frame, NULL, NULL);
}

/* A stream that is joined between key frames decodes as grey smears, and an object that was seeded on one would keep
 * that in its memory for good. */
static inline void
media_start_at_key_frames (GstElement *bin)
{
  g_signal_connect (bin, "deep-element-added", G_CALLBACK (media_guard_decoder), NULL);
}
