#include "_cgo_export.h"

gboolean
gstc_plugin_init (GstPlugin *plugin)
{
  return gstcPluginInit (plugin);
}

static void
text_action (GstElement *element, gchar *text, gpointer handle)
{
  gstcTextAction (element, text, (uintptr_t) handle);
}

void
gstc_add_text_action (GType type, const gchar *name, uintptr_t handle)
{
  GType text = G_TYPE_STRING;

  g_signal_newv (name, type, G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION,
      g_cclosure_new (G_CALLBACK (text_action), (gpointer) handle, NULL), NULL, NULL, NULL, G_TYPE_NONE, 1, &text);
}

static void
free_value (gpointer value)
{
  g_value_unset (value);
  g_free (value);
}

/* Returns an empty value that lasts until this thread's next call. */
GValue *
gstc_thread_value (GType type)
{
  static GPrivate current = G_PRIVATE_INIT (free_value);
  GValue *value = g_value_init (g_new0 (GValue, 1), type);

  g_private_replace (&current, value);
  return value;
}

void
gstc_post_text (GstElement *element, const gchar *name, const gchar *field, const gchar *text)
{
  GstStructure *s = gst_structure_new (name, field, G_TYPE_STRING, text, NULL);

  gst_element_post_message (element, gst_message_new_element (GST_OBJECT (element), s));
}

/* A bin holds its state lock for as long as it is taking its children through a change. */
void
gstc_await_state_change (GstElement *element)
{
  GstObject *top = gst_object_ref (element), *parent;

  while ((parent = gst_object_get_parent (top))) {
    gst_object_unref (top);
    top = parent;
  }
  GST_STATE_LOCK (top);
  GST_STATE_UNLOCK (top);
  gst_object_unref (top);
}
