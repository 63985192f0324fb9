#include "_cgo_export.h"

static void
delete_handle (gpointer handle)
{
  gsttestDeleteHandle ((uintptr_t) handle);
}

static GstBusSyncReply
on_message (GstBus *bus, GstMessage *message, gpointer handle)
{
  gsttestMessage (message, (uintptr_t) handle);
  gst_message_unref (message);
  return GST_BUS_DROP;
}

void
gsttest_watch (GstElement *pipeline, uintptr_t handle)
{
  gst_bus_set_sync_handler (GST_ELEMENT_BUS (pipeline), on_message, (gpointer) handle, delete_handle);
}

static GstPadProbeReturn
on_data (GstPad *pad, GstPadProbeInfo *info, gpointer handle)
{
  gsttestProbe (info->data, (uintptr_t) handle);
  return GST_PAD_PROBE_OK;
}

void
gsttest_probe (GstPad *pad, GstPadProbeType type, uintptr_t handle)
{
  gst_pad_add_probe (pad, type, on_data, (gpointer) handle, delete_handle);
}

gboolean
gsttest_set (GstObject *object, const gchar *name, const gchar *value)
{
  if (!g_object_class_find_property (G_OBJECT_GET_CLASS (object), name))
    return FALSE;
  gst_util_set_object_arg (G_OBJECT (object), name, value);
  return TRUE;
}

gchar *
gsttest_get (GstObject *object, const gchar *name)
{
  GValue value = G_VALUE_INIT;
  gchar *text;

  g_object_get_property (G_OBJECT (object), name, &value);
  text = G_VALUE_HOLDS_STRING (&value) ? g_value_dup_string (&value) : gst_value_serialize (&value);
  g_value_unset (&value);
  return text;
}

void
gsttest_emit (GstObject *object, const gchar *signal, const gchar *text)
{
  g_signal_emit_by_name (object, signal, text);
}

static GstPadProbeReturn
answer_allocation (GstPad *pad, GstPadProbeInfo *info, gpointer buffers)
{
  GstQuery *query = info->data;
  GstBufferPool *pool;
  GstVideoInfo video;
  GstCaps *caps;

  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  gst_query_parse_allocation (query, &caps, NULL);
  gst_video_info_from_caps (&video, caps);
  pool = gst_video_buffer_pool_new ();
  gst_query_add_allocation_pool (query, pool, video.size, GPOINTER_TO_UINT (buffers), GPOINTER_TO_UINT (buffers));
  gst_object_unref (pool);
  return GST_PAD_PROBE_HANDLED;
}

void
gsttest_offer_pool (GstPad *pad, guint buffers)
{
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH, answer_allocation,
      GUINT_TO_POINTER (buffers), NULL);
}

GstBuffer *
gsttest_padded_copy (GstSample *sample, guint padding)
{
  GstVideoAlignment align = { .padding_top = 2, .padding_left = 2 * padding, .padding_right = padding };
  GstVideoInfo plain, padded;
  GstVideoFrame from, to;
  GstBuffer *buffer;

  gst_video_info_from_caps (&plain, gst_sample_get_caps (sample));
  padded = plain;
  gst_video_info_align (&padded, &align);
  buffer = gst_buffer_new_allocate (NULL, padded.size, NULL);
  gst_buffer_memset (buffer, 0, 0xA5, padded.size);
  gst_buffer_add_video_meta_full (buffer, 0, plain.finfo->format, plain.width, plain.height, plain.finfo->n_planes,
      padded.offset, padded.stride);
  gst_video_frame_map (&from, &plain, gst_sample_get_buffer (sample), GST_MAP_READ);
  gst_video_frame_map (&to, &plain, buffer, GST_MAP_WRITE);
  /* Whole rows, since gst_video_frame_copy leaves out the last chroma sample of packed video of odd width. */
  for (guint p = 0; p < plain.finfo->n_planes; p++)
    for (gint y = 0; y < GST_VIDEO_FRAME_COMP_HEIGHT (&from, p); y++)
      memcpy ((guint8 *) to.data[p] + y * to.info.stride[p], (guint8 *) from.data[p] + y * from.info.stride[p],
          from.info.stride[p]);
  gst_video_frame_unmap (&to);
  gst_video_frame_unmap (&from);
  return buffer;
}
