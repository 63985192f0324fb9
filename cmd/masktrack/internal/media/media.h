#include <stdlib.h>
#include <gst/app/app.h>
#include <gst/rtsp/gstrtspmessage.h>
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

enum { MEDIA_MAX_DESCRIBES = 10 };

static inline gboolean
media_may_send (GstElement *rtspsrc, GstRTSPMessage *message, gint *describes)
{
  if (message->type == GST_RTSP_MESSAGE_REQUEST && message->type_data.request.method == GST_RTSP_DESCRIBE)
    g_atomic_int_inc (describes);
  if (g_atomic_int_get (describes) <= MEDIA_MAX_DESCRIBES)
    return TRUE;
  GST_ELEMENT_ERROR (rtspsrc, RESOURCE, FAILED,
      ("the camera redirects in a circle, or to something that is not an RTSP stream"), (NULL));
  return FALSE;
}

/* rtspsrc follows redirects for ever, and one that it cannot follow by asking again at once. It may miss a change of state
 * meanwhile, which then never returns. So it is stopped on its own thread: after so many rounds it may send nothing more. */
static inline void
media_limit_redirects (GstElement *rtspsrc)
{
  gint *describes = g_new0 (gint, 1);

  g_object_set_data_full (G_OBJECT (rtspsrc), "masktrack-describes", describes, g_free);
  g_signal_connect (rtspsrc, "before-send", G_CALLBACK (media_may_send), describes);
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
