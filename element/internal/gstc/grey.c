#include "grey.h"

static gboolean
is_geometry (GQuark field, GValue *value, gpointer unused)
{
  static const gchar *const kept[] = { "width", "height", "framerate", "pixel-aspect-ratio", NULL };

  return g_strv_contains (kept, g_quark_to_string (field));
}

/* Returns the caps that a pad's template allows at the sizes and rates of other caps, which it takes over. */
static GstCaps *
with_geometry (GstPad *pad, GstCaps *other)
{
  GstCaps *allowed = gst_pad_get_pad_template_caps (pad), *result = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (other); i++) {
    GstStructure *s = gst_structure_copy (gst_caps_get_structure (other, i));
    GstCaps *geometry = gst_caps_new_empty ();

    gst_structure_filter_and_map_in_place (s, is_geometry, NULL);
    gst_caps_append_structure_full (geometry, s, gst_caps_features_copy (gst_caps_get_features (allowed, 0)));
    result = gst_caps_merge (result, gst_caps_intersect_full (allowed, geometry, GST_CAPS_INTERSECT_FIRST));
    gst_caps_unref (geometry);
  }
  gst_caps_unref (allowed);
  gst_caps_unref (other);
  return result;
}

/* Returns those of some caps, which it takes over, that a pad's peer allows, in their own order. */
static GstCaps *
peer_allows (GstPad *pad, GstCaps *caps)
{
  GstCaps *peer = gst_pad_peer_query_caps (pad, caps);
  GstCaps *result = gst_caps_intersect_full (caps, peer, GST_CAPS_INTERSECT_FIRST);

  gst_caps_unref (peer);
  gst_caps_unref (caps);
  return result;
}

void
gstc_answer_with_geometry (GstQuery *query, GstPad *pad, GstPad *other)
{
  GstCaps *filter, *result = with_geometry (pad, peer_allows (other, gst_pad_get_pad_template_caps (other)));

  gst_query_parse_caps (query, &filter);
  if (filter)
    gst_caps_take (&result, gst_caps_intersect_full (filter, result, GST_CAPS_INTERSECT_FIRST));
  gst_query_set_caps_result (query, result);
  gst_caps_unref (result);
}

gboolean
gstc_negotiate_grey (GstPad *src, GstVideoInfo *video, gboolean same_range, GstVideoInfo *grey)
{
  GstCaps *caps = peer_allows (src, with_geometry (src, gst_video_info_to_caps (video)));
  gboolean ok = !gst_caps_is_empty (caps);

  if (ok) {
    caps = gst_caps_make_writable (gst_caps_fixate (caps));
    if (same_range && video->colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235
        && !gst_structure_has_field (gst_caps_get_structure (caps, 0), "colorimetry"))
      gst_caps_set_simple (caps, "colorimetry", G_TYPE_STRING, "2:4:0:0", NULL);
    ok = gst_video_info_from_caps (grey, caps) && gst_pad_push_event (src, gst_event_new_caps (caps));
  }
  gst_caps_unref (caps);
  if (!ok)
    gst_pad_mark_reconfigure (src);
  return ok;
}

gboolean
gstc_is_flushing (GstPad *pad)
{
  return GST_PAD_IS_FLUSHING (pad);
}
