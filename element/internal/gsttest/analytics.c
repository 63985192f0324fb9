/* Reads and writes GstAnalytics as another plugin would, apart from the code under test. */
#include <dlfcn.h>
#include "analytics.h"

typedef struct {
  guint id;
  gpointer meta;
} Mtd;

static gpointer
symbol (const gchar *name)
{
  return dlsym (dlopen ("libgstanalytics-1.0.so.0", RTLD_NOW), name);
}

#define CALL(result, name, parameters) ((result (*) parameters) symbol ("gst_analytics_" #name))

static void
describe_mask (GString *text, Mtd *mtd)
{
  gint x, y;
  guint w, h, area = 0;
  GstBuffer *mask = CALL (GstBuffer *, segmentation_mtd_get_mask, (Mtd *, gint *, gint *, guint *, guint *)) (mtd, &x, &y, &w, &h);
  guint region = CALL (guint, segmentation_mtd_get_region_id, (Mtd *, gsize)) (mtd, 1);
  GstVideoMeta *layout = gst_buffer_get_video_meta (mask);
  GstMapInfo map;

  gst_buffer_map (mask, &map, GST_MAP_READ);
  for (guint row = 0; row < layout->height; row++)
    for (guint column = 0; column < layout->width; column++)
      area += map.data[row * layout->stride[0] + column] == region;
  gst_buffer_unmap (mask, &map);
  g_string_append_printf (text, " %d,%d %ux%u has %u of region %u", x, y, w, h, area, region);
  gst_buffer_unref (mask);
}

static void
describe (GString *text, Mtd *mtd)
{
  guintptr impl = CALL (guintptr, mtd_get_mtd_type, (Mtd *)) (mtd);
  const gchar *type = impl ? CALL (const gchar *, mtd_type_get_name, (guintptr)) (impl) : "gap";

  g_string_append_printf (text, "%u %s", mtd->id, type);
  if (g_str_equal (type, "object-detection")) {
    gint x, y, w, h;
    gfloat level;

    CALL (gboolean, od_mtd_get_location, (Mtd *, gint *, gint *, gint *, gint *, gfloat *)) (mtd, &x, &y, &w, &h, &level);
    g_string_append_printf (text, " %s %d,%d %dx%d %d%%",
        g_quark_to_string (CALL (GQuark, od_mtd_get_obj_type, (Mtd *)) (mtd)), x, y, w, h, (gint) (level * 100 + 0.5));
  } else if (g_str_equal (type, "object-tracking")) {
    guint64 id, first, last;
    gboolean lost;

    CALL (gboolean, tracking_mtd_get_info, (Mtd *, guint64 *, guint64 *, guint64 *, gboolean *)) (mtd, &id, &first, &last, &lost);
    g_string_append_printf (text, " %" G_GUINT64_FORMAT "%s", id, lost ? " lost" : "");
  } else if (g_str_equal (type, "classification")) {
    g_string_append_printf (text, " %s", g_quark_to_string (CALL (GQuark, cls_mtd_get_quark, (Mtd *, gsize)) (mtd, 0)));
  } else if (g_str_equal (type, "segmentation")) {
    describe_mask (text, mtd);
  }
}

gchar *
gsttest_describe_analytics (GstBuffer *buffer)
{
  gpointer meta = gst_buffer_get_meta (buffer, CALL (GType, relation_meta_api_get_type, (void)) ());
  GString *text;
  gsize n;

  if (!meta)
    return g_strdup ("absent");
  text = g_string_new (NULL);
  n = CALL (gsize, relation_get_length, (gpointer)) (meta);
  for (guint i = 0; i < n; i++) {
    describe (text, &(Mtd) { i, meta });
    for (guint j = 0; j < n; j++)
      if (CALL (gint, relation_meta_get_relation, (gpointer, guint, guint)) (meta, i, j))
        g_string_append_printf (text, " >%u", j);
    g_string_append_c (text, '\n');
  }
  return g_string_free (text, FALSE);
}

void
gsttest_add_classified (GstBuffer *buffer, gint x, gint y, gint w, gint h)
{
  gpointer meta = ((gpointer (*) (GstBuffer *)) symbol ("gst_buffer_add_analytics_relation_meta")) (buffer);
  GQuark classes[] = { g_quark_from_string ("cat"), g_quark_from_string ("dog") };
  gfloat levels[] = { 0.2, 0.8 };
  Mtd box, class;

  CALL (gboolean, relation_meta_add_od_mtd, (gpointer, GQuark, gint, gint, gint, gint, gfloat, Mtd *)) (meta, 0, x, y, w, h, -1, &box);
  CALL (gboolean, relation_meta_add_cls_mtd, (gpointer, gsize, gfloat *, GQuark *, Mtd *)) (meta, 2, levels, classes, &class);
  CALL (gboolean, relation_meta_set_relation, (gpointer, gint, guint, guint)) (meta, 1 << 3, box.id, class.id);
}
