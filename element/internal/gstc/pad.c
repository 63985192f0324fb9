#include "_cgo_export.h"

#define PARTNER "masktrack-partner"

static GstFlowReturn
chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  return gstcPadChain (parent, buffer, (uintptr_t) pad->querydata);
}

static gboolean
event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  return gstcPadEvent (pad, parent, event, (uintptr_t) pad->querydata);
}

static gboolean
query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  return gstcPadQuery (pad, parent, query, (uintptr_t) pad->querydata);
}

static gboolean
activate_mode (GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  return mode == GST_PAD_MODE_PUSH && gstcPadActivate (parent, active, (uintptr_t) pad->querydata);
}

static void
delete_handle (gpointer handle)
{
  gstcDeleteHandle ((uintptr_t) handle);
}

/* The partner is a weak reference, since it may be released while this pad is answering a query. */
static GstIterator *
internal_links (GstPad *pad, GstObject *parent)
{
  GWeakRef *partner = g_object_get_data (G_OBJECT (pad), PARTNER);
  GValue value = G_VALUE_INIT;
  GstIterator *links;

  g_value_init (&value, GST_TYPE_PAD);
  if (partner)
    g_value_take_object (&value, g_weak_ref_get (partner));
  links = gst_iterator_new_single (GST_TYPE_PAD, g_value_get_object (&value) ? &value : NULL);
  g_value_unset (&value);
  return links;
}

void
gstc_pad_handle (GstPad *pad, uintptr_t handle)
{
  if (GST_PAD_IS_SINK (pad))
    gst_pad_set_chain_function (pad, chain);
  gst_pad_set_event_function (pad, event);
  gst_pad_set_query_function_full (pad, query, (gpointer) handle, delete_handle);
  gst_pad_set_activatemode_function (pad, activate_mode);
  gst_pad_set_iterate_internal_links_function (pad, internal_links);
}

static void
free_weak_ref (gpointer ref)
{
  g_weak_ref_clear (ref);
  g_free (ref);
}

void
gstc_pad_join (GstPad *pad, GstPad *partner, gboolean proxy)
{
  GWeakRef *ref = g_new (GWeakRef, 1);

  g_weak_ref_init (ref, partner);
  g_object_set_data_full (G_OBJECT (pad), PARTNER, ref, free_weak_ref);
  if (proxy) {
    GST_PAD_SET_PROXY_CAPS (pad);
    GST_PAD_SET_PROXY_ALLOCATION (pad);
  }
}

gboolean
gstc_pad_seeks_in_bytes (GstPad *pad)
{
  GstQuery *seeking = gst_query_new_seeking (GST_FORMAT_BYTES);
  GstFormat format = GST_FORMAT_UNDEFINED;
  gboolean seekable = FALSE;

  if (gst_pad_peer_query (pad, seeking))
    gst_query_parse_seeking (seeking, &format, &seekable, NULL, NULL);
  gst_query_unref (seeking);
  return seekable && format == GST_FORMAT_BYTES;
}

static gboolean
store_sticky_event (GstPad *from, GstEvent **event, gpointer to)
{
  gst_pad_store_sticky_event (to, *event);
  return TRUE;
}

void
gstc_pad_copy_sticky_events (GstPad *from, GstPad *to)
{
  gst_pad_sticky_events_foreach (from, store_sticky_event, to);
}
