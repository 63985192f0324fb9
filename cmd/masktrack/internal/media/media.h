#include <stdlib.h>
#include <gst/app/app.h>
#include <gst/video/video.h>

/* cgo cannot call a variadic function. */
static inline void
media_set_text (GstElement *element, const gchar *property, const gchar *text)
{
  g_object_set (element, property, text, NULL);
}

/* The error in masksrc's message about a lost connection, or NULL for any other message. */
static inline const gchar *
media_loss (GstMessage *message, gboolean *refused, gint *retry, gint64 *pts)
{
  if (!gst_message_has_name (message, "masksrc"))
    return NULL;
  gst_structure_get (gst_message_get_structure (message),
      "refused", G_TYPE_BOOLEAN, refused, "retry", G_TYPE_INT, retry, "pts", G_TYPE_INT64, pts, NULL);
  return gst_structure_get_string (gst_message_get_structure (message), "error");
}

/* What an error or a warning says, without the name of the file where ours give one; or NULL for any other message. */
static inline gchar *
media_reason (GstMessage *message, gboolean *damage)
{
  g_autoptr (GError) error = NULL;
  const GstStructure *details = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    gst_message_parse_error (message, &error, NULL);
    gst_message_parse_error_details (message, &details);
  } else if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING) {
    gst_message_parse_warning (message, &error, NULL);
    gst_message_parse_warning_details (message, &details);
  } else {
    return NULL;
  }
  *damage = g_error_matches (error, GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE);
  return g_strdup (details && gst_structure_has_field (details, "reason") ? gst_structure_get_string (details, "reason") : error->message);
}

static inline gboolean
media_keep_layout (GstBuffer *buffer, GstMeta **meta, gpointer unused)
{
  if ((*meta)->info->api != GST_VIDEO_META_API_TYPE)
    *meta = NULL;
  return TRUE;
}

/* Takes the masks off a writable buffer, since they would be scaled along with its pixels. */
static inline void
media_strip (GstBuffer *buffer)
{
  gst_buffer_foreach_meta (buffer, media_keep_layout, NULL);
}

static inline gboolean
media_is_cuda (const GstCaps *caps)
{
  return gst_caps_features_contains (gst_caps_get_features (caps, 0), "memory:CUDAMemory");
}
