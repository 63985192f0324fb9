#include "_cgo_export.h"

GstStructure *
gstc_meta_replace (GstBuffer *buffer, const gchar *name)
{
  GstCustomMeta *old = gst_buffer_get_custom_meta (buffer, name);

  if (old)
    gst_buffer_remove_meta (buffer, &old->meta);
  return gst_custom_meta_get_structure (gst_buffer_add_custom_meta (buffer, name));
}

static gboolean
copy_field (GQuark field, const GValue *value, gpointer to)
{
  gst_structure_id_set_value (to, field, value);
  return TRUE;
}

static gboolean
transform (GstBuffer *to, GstCustomMeta *meta, GstBuffer *from, GQuark type, gpointer data, gpointer handle)
{
  if (GST_META_TRANSFORM_IS_COPY (type)) {
    if (to != from)
      gst_structure_foreach (gst_custom_meta_get_structure (meta), copy_field,
          gstc_meta_replace (to, g_type_name (meta->meta.info->type)));
    return TRUE;
  }
  return gstcMetaMove (to, from, type, data, (uintptr_t) handle);
}

void
gstc_meta_register (const gchar *name, uintptr_t handle)
{
  static const gchar *tags[] = {
    GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR, GST_META_TAG_VIDEO_ORIENTATION_STR, NULL
  };

  gst_meta_register_custom (name, tags, transform, (gpointer) handle, NULL);
}

void
gstc_set_int (GstStructure *s, const gchar *field, gint v)
{
  gst_structure_set (s, field, G_TYPE_INT, v, NULL);
}

void
gstc_set_int64 (GstStructure *s, const gchar *field, gint64 v)
{
  gst_structure_set (s, field, G_TYPE_INT64, v, NULL);
}

void
gstc_set_double (GstStructure *s, const gchar *field, gdouble v)
{
  gst_structure_set (s, field, G_TYPE_DOUBLE, v, NULL);
}

void
gstc_set_boolean (GstStructure *s, const gchar *field, gboolean v)
{
  gst_structure_set (s, field, G_TYPE_BOOLEAN, v, NULL);
}

void
gstc_set_string (GstStructure *s, const gchar *field, const gchar *v)
{
  gst_structure_set (s, field, G_TYPE_STRING, v, NULL);
}

void
gstc_set_numbers (GstStructure *s, const gchar *field, GType type, const gdouble *v, gsize n)
{
  GValue array = G_VALUE_INIT;

  gst_value_array_init (&array, n);
  for (gsize i = 0; i < n; i++) {
    GValue item = G_VALUE_INIT;

    g_value_init (&item, type);
    if (type == G_TYPE_INT)
      g_value_set_int (&item, v[i]);
    else
      g_value_set_double (&item, v[i]);
    gst_value_array_append_and_take_value (&array, &item);
  }
  gst_structure_take_value (s, field, &array);
}

void
gstc_take_boxed (GstStructure *s, const gchar *field, GType type, gpointer v)
{
  GValue value = G_VALUE_INIT;

  g_value_take_boxed (g_value_init (&value, type), v);
  gst_structure_take_value (s, field, &value);
}

static gboolean
get_number (const GValue *value, gdouble *v)
{
  if (G_VALUE_HOLDS_INT (value))
    *v = g_value_get_int (value);
  else if (G_VALUE_HOLDS_DOUBLE (value))
    *v = g_value_get_double (value);
  else
    return FALSE;
  return TRUE;
}

gboolean
gstc_get_numbers (const GstStructure *s, const gchar *field, gdouble *v, gsize n)
{
  const GValue *array = gst_structure_get_value (s, field);

  if (!GST_VALUE_HOLDS_ARRAY (array) || gst_value_array_get_size (array) != n)
    return FALSE;
  for (gsize i = 0; i < n; i++)
    if (!get_number (gst_value_array_get_value (array, i), &v[i]))
      return FALSE;
  return TRUE;
}

gpointer
gstc_get_boxed (const GstStructure *s, const gchar *field, GType type)
{
  const GValue *value = gst_structure_get_value (s, field);

  return G_VALUE_HOLDS (value, type) ? g_value_get_boxed (value) : NULL;
}
