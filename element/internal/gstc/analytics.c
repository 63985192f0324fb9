/* A buffer has one relation meta, which all elements share. An owner's entries are those that are contained in a
 * classification whose one class is the owner's name. */
#include <dlfcn.h>
#include <string.h>
#include "analytics.h"
#include "analytics_api.h"

#define DECLARE(result, name, symbol, parameters) result (*name) parameters;
#define FIND(result, name, symbol, parameters) found &= (api.name = dlsym (library, #symbol)) != NULL;

static struct {
  ANALYTICS_1_24 (DECLARE)
  ANALYTICS_1_26 (DECLARE)
} api;

/* Call it once. Nothing else here may be called unless it succeeds. */
gboolean
gstc_analytics_load (void *library)
{
  gboolean found;

  if (!library)
    return FALSE;
  found = TRUE;
  ANALYTICS_1_26 (FIND)
  found = TRUE;
  ANALYTICS_1_24 (FIND)
  return found;
}

gboolean
gstc_analytics_segments (void)
{
  return api.add_segmentation != NULL;
}

static void
add_mask (GstMeta *meta, const GstcObject *o, Mtd *mtd)
{
  GstBuffer *mask = gst_buffer_new_wrapped (o->pixels, (gsize) o->w * o->h);
  gsize offset[GST_VIDEO_MAX_PLANES] = { 0 };
  gint stride[GST_VIDEO_MAX_PLANES] = { o->w };
  guint regions[] = { 0, o->region };

  gst_buffer_add_video_meta_full (mask, 0, GST_VIDEO_FORMAT_GRAY8, o->w, o->h, 1, offset, stride);
  api.add_segmentation (meta, mask, SEGMENTATION_INSTANCE, 2, regions, o->x, o->y, o->w, o->h, mtd);
}

static void
add_object (GstMeta *meta, guint group, const GstcObject *o, GstClockTime now)
{
  Mtd track, box, mask;

  api.add_tracking (meta, o->id, GST_CLOCK_TIME_NONE, &track);
  api.relate (meta, REL_CONTAIN, group, track.id);
  if (!o->visible) {
    api.set_lost (&track);
    return;
  }
  api.set_last_seen (&track, now);
  api.add_od (meta, o->label, o->x, o->y, o->w, o->h, o->confidence, &box);
  api.relate (meta, REL_CONTAIN, group, box.id);
  api.relate (meta, REL_RELATE_TO, box.id, track.id);
  if (!o->pixels)
    return;
  add_mask (meta, o, &mask);
  api.relate (meta, REL_CONTAIN, group, mask.id);
  api.relate (meta, REL_RELATE_TO, box.id, mask.id);
  api.relate (meta, REL_RELATE_TO, mask.id, box.id);
}

/* Takes over the objects' pixels. There is a relation meta even with no objects: overlays otherwise repeat the last. */
void
gstc_analytics_add (GstBuffer *buffer, GQuark owner, const GstcObject *objects, gsize n)
{
  InitParams room = { 3 * n + 5, 256 * n + 1024 };
  GstMeta *meta = api.add_meta (buffer, &room);
  Mtd group;

  if (n > 0)
    api.add_cls (meta, 1, owner, &group);
  for (gsize i = 0; i < n; i++)
    add_object (meta, group.id, &objects[i], GST_BUFFER_PTS (buffer));
}

/* Returns a flag for each entry, to be freed, or NULL if none is the owner's. */
static gboolean *
owned_entries (GstMeta *meta, GQuark owner)
{
  gsize n = meta ? api.length (meta) : 0;
  gboolean *owned = NULL;
  gpointer state = NULL;
  Mtd group;

  while (n > 0 && api.iterate (meta, &state, api.cls_type (), &group)) {
    if (api.cls_length (&group) != 1 || api.cls_label (&group, 0) != owner)
      continue;
    if (!owned)
      owned = g_new0 (gboolean, n);
    for (guint i = 0; i < n; i++)
      owned[i] |= i == group.id || (api.relation (meta, group.id, i) & REL_CONTAIN);
  }
  return owned;
}

gboolean
gstc_analytics_has (GstBuffer *buffer, GQuark owner)
{
  g_autofree gboolean *owned = owned_entries (api.get_meta (buffer), owner);

  return owned != NULL;
}

/* Copies the entries that are not left out, with their relations, as the library copies a whole meta. */
static void
copy_entries (GstBuffer *to, GstBuffer *from, gboolean *left_out)
{
  GstMeta *source = api.get_meta (from);
  gsize n = api.length (source);
  InitParams room = { n, 1024 };
  GstMeta *target = api.add_meta (to, &room);
  GstMetaTransformCopy whole = { FALSE, 0, -1 };
  g_autofree Mtd *copies = g_new (Mtd, n);

  for (guint i = 0; i < n; i++) {
    Mtd entry = { i, source };
    const MtdImpl *type = api.type (&entry);
    gsize size = api.size (&entry);

    left_out[i] |= type == NULL;        /* the gap where an entry could not be transformed */
    if (left_out[i])
      continue;
    memcpy (api.add (target, type, size, &copies[i]), api.data (source, i), size);
    if (type->transform)
      type->transform (to, &copies[i], from, _gst_meta_transform_copy, &whole);
  }
  for (guint i = 0; i < n; i++)
    for (guint j = 0; j < n && !left_out[i]; j++)
      if (!left_out[j])
        api.relate (target, api.relation (source, i, j), copies[i].id, copies[j].id);
}

/* The library cannot remove an entry, so the meta is made again from the others. */
void
gstc_analytics_remove (GstBuffer *buffer, GQuark owner)
{
  GstMeta *meta = api.get_meta (buffer);
  g_autofree gboolean *owned = owned_entries (meta, owner);
  GstBuffer *others;

  if (!owned)
    return;
  others = gst_buffer_new ();
  copy_entries (others, buffer, owned);
  gst_buffer_remove_meta (buffer, meta);
  gst_buffer_copy_into (buffer, others, GST_BUFFER_COPY_META, 0, -1);
  gst_buffer_unref (others);
}

static gboolean
has_gaps (GstMeta *meta)
{
  for (guint i = 0; meta && i < api.length (meta); i++)
    if (!api.type (&(Mtd) { i, meta }))
      return TRUE;
  return FALSE;
}

/* Tries a change on a stand-in for a segmentation, and reports whether that loses a reference to its mask. */
static gboolean
leaks (const GstcObject *place, GQuark change, gpointer data)
{
  GstBuffer *from = gst_buffer_new (), *to = gst_buffer_new (), *mask = gst_buffer_new_allocate (NULL, 4, NULL);
  GstMeta *meta = api.add_meta (from, &(InitParams) { 1, 256 });
  guint region = 0;
  gboolean leaked;
  Mtd entry;

  gst_buffer_add_video_meta (mask, 0, GST_VIDEO_FORMAT_GRAY8, 1, 1);
  api.add_segmentation (meta, gst_buffer_ref (mask), SEGMENTATION_INSTANCE, 1, &region,
      place->x, place->y, place->w, place->h, &entry);
  meta->info->transform_func (to, meta, from, change, data);
  gst_buffer_unref (to);
  gst_buffer_unref (from);
  leaked = GST_MINI_OBJECT_REFCOUNT_VALUE (mask) == 2;
  if (leaked)
    gst_buffer_unref (mask);
  gst_buffer_unref (mask);
  return leaked;
}

/* GStreamer 1.28.3 keeps a reference to the mask of a segmentation that it cannot carry through a change, such as a
 * flip, so every frame's masks would leak. Call this once it has made the change. */
void
gstc_analytics_stop_leak (GstBuffer *to, GstBuffer *from, GQuark owner, GQuark change, gpointer data)
{
  GstMeta *meta = api.get_meta (from);
  g_autofree gboolean *owned = has_gaps (api.get_meta (to)) ? owned_entries (meta, owner) : NULL;
  gpointer state = NULL;
  Mtd entry;

  while (owned && gstc_analytics_segments () && api.iterate (meta, &state, api.segmentation_type (), &entry)) {
    GstcObject place;
    GstBuffer *mask = api.mask (&entry, &place.x, &place.y, (guint *) &place.w, (guint *) &place.h);

    if (owned[entry.id] && leaks (&place, change, data))
      gst_buffer_unref (mask);
    gst_buffer_unref (mask);
  }
}

/* Some detectors leave a detection's type out, and relate it to a classification. A box is no surer than its class. */
static void
take_likeliest_class (Mtd *detection, GstcObject *o)
{
  gsize best = 0;
  gfloat level;
  Mtd classes;

  if (!api.related (detection->meta, detection->id, REL_ANY, api.cls_type (), NULL, &classes)
      || api.cls_length (&classes) == 0)
    return;
  for (gsize i = 1; i < api.cls_length (&classes); i++)
    if (api.cls_level (&classes, i) > api.cls_level (&classes, best))
      best = i;
  o->label = api.cls_label (&classes, best);
  level = api.cls_level (&classes, best);
  if (level >= 0 && (o->confidence < 0 || level < o->confidence))
    o->confidence = level;
}

/* Returns a new array of GstcObject. */
GArray *
gstc_analytics_detections (GstBuffer *buffer, GQuark except)
{
  GArray *found = g_array_new (FALSE, FALSE, sizeof (GstcObject));
  GstMeta *meta = api.get_meta (buffer);
  g_autofree gboolean *owned = owned_entries (meta, except);
  gpointer state = NULL;
  Mtd box;

  while (meta && api.iterate (meta, &state, api.od_type (), &box)) {
    GstcObject o = { .label = api.od_label (&box) };

    if (owned && owned[box.id])
      continue;
    api.od_location (&box, &o.x, &o.y, &o.w, &o.h, &o.confidence);
    if (!o.label)
      take_likeliest_class (&box, &o);
    g_array_append_val (found, o);
  }
  return found;
}
