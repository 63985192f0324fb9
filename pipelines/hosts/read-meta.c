/* Usage: read-meta PIPELINE-DESCRIPTION...
 * Prints each visible object's frame, name, box and mask size, read from GstMaskTrackMeta on the src_0 pad of the
 * masktrack named m.
 *
 *   cc pipelines/hosts/read-meta.c -o read-meta $(pkg-config --cflags --libs gstreamer-1.0)
 *   GST_PLUGIN_PATH=build ./read-meta filesrc location=in.mp4 ! decodebin \
 *     ! masktrack name=m sink_0::seeds=dog:300,380,420,470 ! fakesink
 */
#include <gst/gst.h>

static GstPadProbeReturn
print_objects (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstCustomMeta *meta = gst_buffer_get_custom_meta (GST_PAD_PROBE_INFO_BUFFER (info), "GstMaskTrackMeta");
  const GstStructure *result = gst_custom_meta_get_structure (meta);
  gint64 frame;
  gint count;

  gst_structure_get (result, "frame", G_TYPE_INT64, &frame, "count", G_TYPE_INT, &count, NULL);
  for (gint i = 0; i < count; i++) {
    g_autofree gchar *field = g_strdup_printf ("object-%d", i);
    const GstStructure *object = gst_value_get_structure (gst_structure_get_value (result, field));
    const GValue *box = gst_structure_get_value (object, "box");

    if (!box)
      continue;
    g_print ("%" G_GINT64_FORMAT " %s", frame, gst_structure_get_string (object, "name"));
    for (guint k = 0; k < 4; k++)
      g_print (" %d", g_value_get_int (gst_value_array_get_value (box, k)));
    g_print (" %zu\n", g_bytes_get_size (g_value_get_boxed (gst_structure_get_value (object, "mask"))));
  }
  return GST_PAD_PROBE_OK;
}

static int
fail (const gchar *text)
{
  g_printerr ("%s\n", text);
  return 1;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  gst_init (&argc, &argv);
  g_autoptr (GstElement) pipeline = gst_parse_launchv ((const gchar **) argv + 1, &error);
  if (error)
    return fail (error->message);
  g_autoptr (GstElement) tracker = GST_IS_BIN (pipeline) ? gst_bin_get_by_name (GST_BIN (pipeline), "m") : NULL;
  g_autoptr (GstPad) pad = tracker ? gst_element_get_static_pad (tracker, "src_0") : NULL;
  if (!pad)
    return fail ("the pipeline needs a masktrack named m, with src_0 linked");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, print_objects, NULL, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  g_autoptr (GstMessage) end =
      gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  if (GST_MESSAGE_TYPE (end) == GST_MESSAGE_EOS)
    return 0;
  gst_message_parse_error (end, &error, NULL);
  return fail (error->message);
}
