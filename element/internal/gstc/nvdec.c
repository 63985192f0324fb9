/* Choosing between NVIDIA's decoders and the others. Their ranks differ among GStreamer's versions, and know nothing of
 * where the frames are going. */
#define GLIB_DISABLE_DEPRECATION_WARNINGS       /* decodebin deals in GValueArray */
#include "cuda.h"

/* The GPU that an element is made for or set to, or -1. */
gint
gstc_gpu_of (GstElement *element)
{
  GValue gpu = G_VALUE_INIT;

  if (g_object_class_find_property (G_OBJECT_GET_CLASS (element), "cuda-device-id") == NULL)
    return -1;
  g_object_get_property (G_OBJECT (element), "cuda-device-id", g_value_init (&gpu, G_TYPE_INT));
  return g_value_get_int (&gpu);
}

static gboolean
is_nvdec (GstElementFactory *factory)
{
  return g_strcmp0 (gst_plugin_feature_get_plugin_name (GST_PLUGIN_FEATURE (factory)), "nvcodec") == 0;
}

/* Returns the GPU of the context that is lent downstream of a pad, or -1, and gives that context to the decodebin. Older
 * codecs, and JPEG, stay with the decoders whose ways with odd files are known. */
static gint
adopt_context (GstElement *decodebin, GstPad *src, GstCaps *caps)
{
  static GstStaticCaps codecs = GST_STATIC_CAPS ("video/x-h264; video/x-h265; video/x-vp8; video/x-vp9; video/x-av1");
  g_autoptr (GstCaps) suited = gst_static_caps_get (&codecs);
  g_autoptr (GstQuery) query = gst_query_new_context (GSTC_CUDA_CONTEXT);
  GstContext *context = NULL;
  guint gpu;

  if (gst_caps_can_intersect (caps, suited) && gst_pad_peer_query (src, query))
    gst_query_parse_context (query, &context);
  if (context == NULL || !gst_structure_get_uint (gst_context_get_structure (context), "cuda-device-id", &gpu))
    return -1;
  gst_element_set_context (decodebin, context);
  return gpu;
}

typedef enum { PARSER, WANTED, OTHER, LAST_RESORT, PLACES } Place;

static Place
place_of (GstElementFactory *factory, GstElement *decodebin, GstPad *src, GstCaps *caps)
{
  if (!is_nvdec (factory))
    return gst_element_factory_list_is_type (factory, GST_ELEMENT_FACTORY_TYPE_PARSER) ? PARSER : OTHER;
  gint gpu = adopt_context (decodebin, src, caps);
  g_autoptr (GstElement) decoder = gpu < 0 ? NULL : gst_element_factory_create (factory, NULL);
  return decoder != NULL && gstc_gpu_of (gst_object_ref_sink (decoder)) == gpu ? WANTED : LAST_RESORT;
}

static GValueArray *
sort (GstElement *decodebin, GstPad *pad, GstCaps *caps, GValueArray *factories, gpointer src)
{
  GValueArray *sorted = g_value_array_new (factories->n_values);
  g_autofree Place *places = g_new (Place, factories->n_values);

  for (guint i = 0; i < factories->n_values; i++)
    places[i] = place_of (g_value_get_object (&factories->values[i]), decodebin, src, caps);
  for (Place place = 0; place < PLACES; place++)
    for (guint i = 0; i < factories->n_values; i++)
      if (places[i] == place)
        g_value_array_append (sorted, &factories->values[i]);
  return sorted;
}

void
gstc_decode_on_gpu_of (GstElement *decodebin, GstPad *src)
{
  g_signal_connect (decodebin, "autoplug-sort", G_CALLBACK (sort), src);
}
