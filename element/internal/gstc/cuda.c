/* Negotiating CUDA memory. None of this needs libgstcuda. */
#include "cuda.h"

#define FEATURE "memory:CUDAMemory"

static gboolean
is_cuda (const GstCapsFeatures *features)
{
  return !gst_caps_features_is_any (features) && gst_caps_features_contains (features, FEATURE);
}

gboolean
gstc_has_cuda (const GstCaps *caps)
{
  for (guint i = 0; caps != NULL && i < gst_caps_get_size (caps); i++)
    if (is_cuda (gst_caps_get_features (caps, i)))
      return TRUE;
  return FALSE;
}

static gboolean
keep_if (GstCapsFeatures *features, GstStructure *structure, gpointer cuda)
{
  return is_cuda (features) == GPOINTER_TO_INT (cuda);
}

/* Returns those of some caps that name CUDA memory, or else the others. */
GstCaps *
gstc_caps_part (const GstCaps *caps, gboolean cuda)
{
  GstCaps *part = gst_caps_copy (caps);

  gst_caps_filter_and_map_in_place (part, keep_if, GINT_TO_POINTER (cuda));
  return part;
}

GstCaps *
gstc_caps_in_memory (const GstCaps *caps, gboolean cuda)
{
  GstCaps *moved = gst_caps_copy (caps);

  gst_caps_set_features_simple (moved, cuda ? gst_caps_features_from_string (FEATURE) : NULL);
  return moved;
}

/* Reports whether frames that leave a pad may reach a sink that takes anything, and reads it. An appsink or a filesink
 * would be given rows with a GPU's padding, where its application expects what it has always had. */
static gboolean
reaches_blind_sink (GstPad *src, gpointer unused)
{
  static GstStaticCaps any_cuda = GST_STATIC_CAPS ("video/x-raw(" FEATURE ")");
  g_autoptr (GstCaps) cuda = gst_static_caps_get (&any_cuda);
  g_autoptr (GstCaps) given = gst_pad_get_pad_template_caps (src);
  g_autoptr (GstPad) peer = gst_pad_get_peer (src);

  if (peer == NULL || !gst_caps_can_intersect (given, cuda))
    return FALSE;
  g_autoptr (GstElement) element = gst_pad_get_parent_element (peer);
  if (element == NULL || GST_IS_BIN (element) || !GST_OBJECT_FLAG_IS_SET (element, GST_ELEMENT_FLAG_SINK))
    return gst_pad_forward (peer, reaches_blind_sink, NULL);
  g_autoptr (GstCaps) taken = gst_pad_query_caps (peer, NULL);
  return gst_caps_is_any (taken) && !g_str_equal (G_OBJECT_TYPE_NAME (element), "GstFakeSink");
}

static gboolean
take_peer (GstPad *sink, gpointer peer)
{
  *(GstPad **) peer = gst_pad_get_peer (sink);
  return TRUE;
}

/* Trades a source pad for the next one upstream, also inside a bin, or for NULL. */
static GstPad *
further_upstream (GstPad *src)
{
  GstPad *next = NULL;

  gst_pad_forward (src, take_peer, &next);
  gst_object_unref (src);
  return next;
}

/* NVDEC's decoders choose CUDA memory if it is on offer in any format, and then fail if theirs is another. A JPEG's caps
 * do not tell which it will be. */
static gboolean
decodes_to_cuda_format (const GstStructure *coded)
{
  const gchar *chroma = gst_structure_get_string (coded, "chroma-format");
  guint depth = 8;

  gst_structure_get_uint (coded, "bit-depth-luma", &depth);
  return depth <= 10 && (chroma == NULL || g_str_equal (chroma, "4:2:0")) && !gst_structure_has_name (coded, "image/jpeg");
}

/* Follows raw video upstream to its decoder. A tee on the way would give its other branches the same memory. */
static gboolean
upstream_suits_cuda (GstPad *sink)
{
  for (GstPad *src = gst_pad_get_peer (sink); src != NULL; src = further_upstream (src)) {
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (src);
    GstStructure *s = caps && gst_caps_get_size (caps) > 0 ? gst_caps_get_structure (caps, 0) : NULL;
    gboolean coded = s != NULL && !gst_structure_has_name (s, "video/x-raw");

    if (coded || reaches_blind_sink (src, NULL)) {
      gst_object_unref (src);
      return coded && decodes_to_cuda_format (s);
    }
  }
  return TRUE;
}

gboolean
gstc_suits_cuda (GstPad *sink, GstPad *src)
{
  return !reaches_blind_sink (src, NULL) && upstream_suits_cuda (sink);
}

gint
gstc_gpu_upstream (GstPad *sink)
{
  for (GstPad *src = gst_pad_get_peer (sink); src != NULL; src = further_upstream (src)) {
    g_autoptr (GstElement) element = gst_pad_get_parent_element (src);
    gint gpu = element ? gstc_gpu_of (element) : -1;

    if (gpu >= 0) {
      gst_object_unref (src);
      return gpu;
    }
  }
  return -1;
}

/* Returns the caps in CUDA memory that a source pad can send, within a filter that may be NULL. */
GstCaps *
gstc_cuda_caps_downstream (GstPad *src, GstCaps *filter)
{
  g_autoptr (GstCaps) own = gst_pad_query_caps (src, filter);

  if (!gstc_has_cuda (own) || reaches_blind_sink (src, NULL))
    return gst_caps_new_empty ();
  /* System memory stays in the question: to a filter without it, masktrack would give way. */
  g_autoptr (GstCaps) taken = gst_pad_peer_query_caps (src, own);
  return gstc_caps_part (taken, TRUE);
}

void
gstc_pad_leave_refused_cuda (GstPad *src)
{
  g_autoptr (GstCaps) caps = gst_pad_check_reconfigure (src) ? gst_pad_get_current_caps (src) : NULL;

  if (!gstc_has_cuda (caps))
    return;
  g_autoptr (GstCaps) taken = gst_pad_peer_query_caps (src, caps);
  g_autoptr (GstCaps) system = gstc_caps_in_memory (caps, FALSE);
  if (gst_caps_is_empty (taken))
    gst_pad_push_event (src, gst_event_new_caps (system));
}

static GstPadProbeReturn
add_cuda (GstPad *sink, GstPadProbeInfo *info, gpointer src)
{
  GstQuery *query = info->data;
  GstCaps *asked, *result;

  if (GST_QUERY_TYPE (query) == GST_QUERY_ACCEPT_CAPS) {
    gst_query_parse_accept_caps (query, &asked);
    if (gstc_has_cuda (asked))
      gst_query_set_accept_caps_result (query, TRUE);
  } else if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS && upstream_suits_cuda (sink)) {
    gst_query_parse_caps (query, &asked);
    gst_query_parse_caps_result (query, &result);
    g_autoptr (GstCaps) both = gst_caps_merge (gst_caps_ref (result), gstc_cuda_caps_downstream (src, asked));
    gst_query_set_caps_result (query, both);
  }
  return GST_PAD_PROBE_OK;
}

/* The probe is shown each query on its way back. */
void
gstc_pad_offer_cuda_of (GstPad *sink, GstPad *src)
{
  gst_pad_add_probe (sink, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PULL, add_cuda, src, NULL);
}
