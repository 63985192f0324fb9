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
