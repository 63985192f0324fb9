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

/* The position of a pipeline's Matroska demuxer, or -1. */
static inline gint64
media_matroska_position (GstElement *bin)
{
  GstIterator *demuxers = gst_bin_iterate_all_by_element_factory_name (GST_BIN (bin), "matroskademux");
  GValue demuxer = G_VALUE_INIT;
  gint64 position = -1;

  if (gst_iterator_next (demuxers, &demuxer) == GST_ITERATOR_OK) {
    gst_element_query_position (g_value_get_object (&demuxer), GST_FORMAT_TIME, &position);
    g_value_unset (&demuxer);
  }
  gst_iterator_free (demuxers);
  return position;
}
