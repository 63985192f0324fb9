#include "media.h"

/* Sets a property of any type from text. A string is taken as it is, with no unquoting. */
static inline gboolean
media_set (gpointer object, const gchar *name, const gchar *text)
{
  GParamSpec *spec = g_object_class_find_property (G_OBJECT_GET_CLASS (object), name);

  if (spec == NULL)
    return FALSE;
  if (spec->value_type == G_TYPE_STRING)
    g_object_set (object, name, text, NULL);
  else
    gst_util_set_object_arg (object, name, text);
  return TRUE;
}

/* A source's end would end the camera too, so it becomes an application message. */
static inline GstPadProbeReturn
media_divert_end (GstPad *pad, GstPadProbeInfo *info, gpointer source)
{
  if (GST_EVENT_TYPE (GST_PAD_PROBE_INFO_EVENT (info)) != GST_EVENT_EOS)
    return GST_PAD_PROBE_OK;
  gst_element_post_message (source, gst_message_new_application (source, gst_structure_new_empty ("ended")));
  return GST_PAD_PROBE_DROP;
}

/* Puts a bin into a pipeline, with its element "out" linked to a pad. */
static inline void
media_attach (GstElement *pipeline, GstElement *source, GstPad *sink)
{
  GstElement *last = gst_bin_get_by_name (GST_BIN (source), "out");
  GstPad *inner = gst_element_get_static_pad (last, "src");
  GstPad *outer = gst_ghost_pad_new ("src", inner);

  gst_pad_add_probe (inner, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, media_divert_end, source, NULL);
  media_start_at_key_frames (source);
  gst_element_add_pad (source, outer);
  g_object_set (source, "async-handling", TRUE, NULL);
  gst_bin_add (GST_BIN (pipeline), source);
  gst_pad_link (outer, sink);
  gst_object_unref (inner);
  gst_object_unref (last);
}

/* The GstResourceError of an error message, or 0 if it has another kind. */
static inline gint
media_resource_error (GstMessage *message)
{
  GError *error;
  gint code;

  gst_message_parse_error (message, &error, NULL);
  code = error->domain == GST_RESOURCE_ERROR ? error->code : 0;
  g_error_free (error);
  return code;
}

/* The status of the reply that an error message is about, or 0. */
static inline guint
media_rtsp_status (GstMessage *message)
{
  const GstStructure *details = NULL;
  guint status = 0;

  gst_message_parse_error_details (message, &details);
  if (details != NULL)
    gst_structure_get_uint (details, "rtsp-status-code", &status);
  return status;
}
