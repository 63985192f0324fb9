#include <gst/base/gstbasesink.h>
#include <gst/rtsp/gstrtspmessage.h>

#include "_cgo_export.h"

static void
delete_handle (gpointer handle)
{
  gstcDeleteHandle ((uintptr_t) handle);
}

static GstBusSyncReply
hear (GstBus *bus, GstMessage *message, gpointer handle)
{
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR || GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
    gstcPipelineMessage (message, (uintptr_t) handle);
  gst_message_unref (message);
  return GST_BUS_DROP;
}

void
gstc_pipeline_listen (GstElement *pipeline, uintptr_t handle)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  gst_bus_set_sync_handler (bus, hear, (gpointer) handle, delete_handle);
}

/* A string is taken as it is, with no unquoting. */
void
gstc_object_set (gpointer object, const gchar *name, const gchar *text)
{
  GParamSpec *spec = g_object_class_find_property (G_OBJECT_GET_CLASS (object), name);

  if (spec != NULL && spec->value_type == G_TYPE_STRING)
    g_object_set (object, name, text, NULL);
  else
    gst_util_set_object_arg (object, name, text);
}

static void
marshal (GClosure *closure, GValue *result, guint n, const GValue *arguments, gpointer hint, gpointer unused)
{
  gint answer = gstcSignal ((GValue *) arguments, n, (uintptr_t) closure->data);

  if (result != NULL && G_VALUE_HOLDS_BOOLEAN (result))
    g_value_set_boolean (result, answer);
  else if (result != NULL && G_VALUE_HOLDS_ENUM (result))
    g_value_set_enum (result, answer);
}

static void
closure_gone (gpointer handle, GClosure *closure)
{
  delete_handle (handle);
}

void
gstc_connect (GstElement *element, const gchar *signal, uintptr_t handle)
{
  GClosure *closure = g_closure_new_simple (sizeof (GClosure), (gpointer) handle);

  g_closure_set_marshal (closure, marshal);
  g_closure_add_finalize_notifier (closure, (gpointer) handle, closure_gone);
  g_signal_connect_closure (element, signal, closure, FALSE);
}

static GstPadProbeReturn
probe (GstPad *pad, GstPadProbeInfo *info, gpointer handle)
{
  if (!(info->type & GST_PAD_PROBE_TYPE_BUFFER)) {
    info->data = gstcWatchEvent (info->data, (uintptr_t) handle);
    return GST_PAD_PROBE_OK;
  }
  GstBuffer *buffer = gstcWatchBuffer (info->data, (uintptr_t) handle);
  if (buffer == NULL)
    return GST_PAD_PROBE_DROP;
  info->data = buffer;
  return GST_PAD_PROBE_OK;
}

void
gstc_pad_watch (GstPad *pad, GstPadProbeType type, uintptr_t handle)
{
  gst_pad_add_probe (pad, type, probe, (gpointer) handle, delete_handle);
}

static GstPadProbeReturn
await_key_frame (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  return GST_BUFFER_FLAG_IS_SET (info->data, GST_BUFFER_FLAG_DELTA_UNIT) ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_REMOVE;
}

void
gstc_pad_await_key_frame (GstPad *pad)
{
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, await_key_frame, NULL, NULL);
}

void
gstc_set_flag (GstElement *element, guint flag)
{
  GST_OBJECT_FLAG_SET (element, flag);
}

gboolean
gstc_is_video_decoder (GstElement *element)
{
  return GST_IS_VIDEO_DECODER (element);
}

gboolean
gstc_is_describe (gpointer rtsp_message)
{
  GstRTSPMessage *message = rtsp_message;

  return message->type == GST_RTSP_MESSAGE_REQUEST && message->type_data.request.method == GST_RTSP_DESCRIBE;
}

static gboolean
source_send_event (GstElement *element, GstEvent *event)
{
  return gstcSourceEvent (element, event);
}

void
gstc_source_class_init (GstElementClass *klass)
{
  klass->send_event = source_send_event;
}

static GstFlowReturn
sink_render (GstBaseSink *sink, GstBuffer *buffer)
{
  return gstcSinkRender (GST_ELEMENT (sink), buffer);
}

static gboolean
sink_event (GstBaseSink *sink, GstEvent *event)
{
  GstBaseSinkClass *base = g_type_class_peek (GST_TYPE_BASE_SINK);

  if (!GST_EVENT_IS_SERIALIZED (event) || gstcSinkEvent (GST_ELEMENT (sink), event))
    return base->event (sink, event);
  gst_event_unref (event);
  return FALSE;
}

static gboolean
sink_propose_allocation (GstBaseSink *sink, GstQuery *query)
{
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return TRUE;
}

void
gstc_sink_class_init (gpointer klass)
{
  GstBaseSinkClass *sink = klass;

  sink->render = sink_render;
  sink->event = sink_event;
  sink->propose_allocation = sink_propose_allocation;
}
