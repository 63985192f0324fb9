/* Usage: cameras [PROPERTY=VALUE]...
 * Adds and removes cameras in a playing pipeline, as lines on standard input say, until that ends:
 *
 *   add door dog:300,380,420,470 masksrc location=in.mp4
 *   {"op":"seed","camera":"door","name":"ball","points":[[512,400]]}
 *   remove door
 *
 * Prints each visible object's camera, frame, name, box and number of pixels. Properties are masktrack's.
 *
 *   cc pipelines/hosts/cameras.c -o cameras $(pkg-config --cflags --libs gstreamer-1.0)
 */
#include <gst/gst.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  GstElement *source, *sink;
  GstPad *pad;
} Camera;

static GstElement *pipeline, *tracker;
static GHashTable *cameras; /* by name */

static void
print_object (const gchar *camera, gint64 frame, const GstStructure *object)
{
  const GValue *box = gst_structure_get_value (object, "box");
  gint edges[4], area = 0;
  gsize size;

  if (!box)
    return; /* it is hidden */
  for (guint i = 0; i < 4; i++)
    edges[i] = g_value_get_int (gst_value_array_get_value (box, i));
  const guint8 *pixels = g_bytes_get_data (g_value_get_boxed (gst_structure_get_value (object, "mask")), &size);
  for (gsize i = 0; i < size; i++)
    area += pixels[i] != 0;
  printf ("%s %" G_GINT64_FORMAT " %s %d %d %d %d %d\n", camera, frame, gst_structure_get_string (object, "name"),
      edges[0], edges[1], edges[2], edges[3], area);
}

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

    print_object (gst_structure_get_string (result, "camera"), frame,
        gst_value_get_structure (gst_structure_get_value (result, field)));
  }
  return GST_PAD_PROBE_OK;
}

static void
add_camera (const gchar *name, const gchar *seed, const gchar *description)
{
  g_autoptr (GError) error = NULL;
  g_autofree gchar *text = g_strdup_printf ("%s ! identity name=out", description);
  GstElement *source = gst_parse_bin_from_description_full (text, FALSE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);

  if (!source) {
    fprintf (stderr, "%s: %s\n", name, error->message);
    return;
  }
  g_autoptr (GstElement) out = gst_bin_get_by_name (GST_BIN (source), "out");
  g_autoptr (GstPad) target = gst_element_get_static_pad (out, "src");
  gst_element_add_pad (source, gst_ghost_pad_new ("src", target));

  /* Neither end may make the pipeline, and so the other cameras, wait for this one's first frame. */
  GstElement *sink = gst_element_factory_make_full ("fakesink", "async", FALSE, NULL);
  g_object_set (source, "async-handling", TRUE, NULL);
  gst_bin_add_many (GST_BIN (pipeline), source, sink, NULL);

  /* Requesting sink_N makes src_N too. */
  GstPad *pad = gst_element_request_pad_simple (tracker, "sink_%u");
  g_autofree gchar *src_name = g_strconcat ("src", strchr (GST_PAD_NAME (pad), '_'), NULL);
  g_autoptr (GstPad) src = gst_element_get_static_pad (tracker, src_name);
  g_object_set (pad, "camera", name, "seeds", seed, NULL);
  gst_pad_add_probe (src, GST_PAD_PROBE_TYPE_BUFFER, print_objects, NULL, NULL);

  gst_element_link_pads (tracker, src_name, sink, "sink");
  gst_element_link_pads (source, "src", tracker, GST_PAD_NAME (pad));
  gst_element_sync_state_with_parent (sink);
  gst_element_sync_state_with_parent (source);
  g_hash_table_insert (cameras, g_strdup (name), g_memdup2 (&(Camera) { source, sink, pad }, sizeof (Camera)));
}

static void
remove_camera (const gchar *name, Camera *camera)
{
  /* The flush frees a source that is waiting for the model. */
  gst_pad_send_event (camera->pad, gst_event_new_flush_start ());
  gst_element_set_state (camera->source, GST_STATE_NULL);
  gst_element_release_request_pad (tracker, camera->pad);
  gst_element_set_state (camera->sink, GST_STATE_NULL);
  gst_bin_remove_many (GST_BIN (pipeline), camera->source, camera->sink, NULL);
  gst_object_unref (camera->pad);
  g_hash_table_remove (cameras, name);
}

static void
obey (const gchar *line)
{
  g_auto (GStrv) words = g_strsplit (line, " ", 4);
  guint count = g_strv_length (words);
  Camera *camera = count > 1 ? g_hash_table_lookup (cameras, words[1]) : NULL;

  if (line[0] == '{')
    g_signal_emit_by_name (tracker, "command", line);
  else if (count == 4 && g_str_equal (words[0], "add") && !camera)
    add_camera (words[1], words[2], words[3]);
  else if (count == 2 && g_str_equal (words[0], "remove") && camera)
    remove_camera (words[1], camera);
  else if (count > 0)
    fprintf (stderr, "expected add NEW-CAMERA SEED SOURCE, remove CAMERA or a JSON command: %s\n", line);
}

/* Prints errors and warnings, among which are refused commands, until main says to stop. */
static gpointer
print_faults (gpointer bus)
{
  for (;;) {
    g_autoptr (GError) fault = NULL;
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (bus, GST_CLOCK_TIME_NONE,
        GST_MESSAGE_ERROR | GST_MESSAGE_WARNING | GST_MESSAGE_APPLICATION);

    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_APPLICATION)
      return NULL;
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
      gst_message_parse_error (message, &fault, NULL);
    else
      gst_message_parse_warning (message, &fault, NULL);
    fprintf (stderr, "%s: %s\n", GST_MESSAGE_SRC_NAME (message), fault->message);
  }
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  char *line = NULL;
  size_t room = 0;

  setlinebuf (stdout);
  gst_init (&argc, &argv);
  argv[0] = "masktrack";
  tracker = gst_parse_launchv ((const gchar **) argv, &error);
  if (error) {
    fprintf (stderr, "%s\n", error->message);
    return 1;
  }
  cameras = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  pipeline = gst_pipeline_new (NULL);
  gst_pipeline_set_auto_flush_bus (GST_PIPELINE (pipeline), FALSE);
  gst_bin_add (GST_BIN (pipeline), tracker);
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  GThread *printer = g_thread_new ("faults", print_faults, bus);

  gboolean started = gst_element_set_state (pipeline, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE;
  while (started && getline (&line, &room, stdin) > 0)
    obey (g_strstrip (line));

  gst_element_set_state (pipeline, GST_STATE_NULL);
  gst_bus_post (bus, gst_message_new_application (NULL, gst_structure_new_empty ("stop")));
  g_thread_join (printer);
  free (line);
  return !started;
}
