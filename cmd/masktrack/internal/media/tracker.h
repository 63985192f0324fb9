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

static inline GstPadProbeReturn
media_note_entry (GstPad *pad, GstPadProbeInfo *info, gpointer latest)
{
  __atomic_store_n ((gint64 *) latest, GST_BUFFER_PTS (GST_PAD_PROBE_INFO_BUFFER (info)), __ATOMIC_SEQ_CST);
  return GST_PAD_PROBE_OK;
}

/* Keeps the timestamp of the latest buffer to reach a pad, in memory that lasts as long as the pad. */
static inline gint64 *
media_watch_entries (GstPad *pad)
{
  gint64 *latest = g_new (gint64, 1);

  *latest = -1;
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, media_note_entry, latest, g_free);
  return latest;
}
