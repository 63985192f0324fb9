#include "_cgo_export.h"

static gboolean
payloader_set_caps (GstRTPBasePayload *payloader, GstCaps *caps)
{
  return gstcPayloaderCaps (GST_ELEMENT (payloader), (gchar *) gst_structure_get_name (gst_caps_get_structure (caps, 0)));
}

static GstFlowReturn
payloader_handle_buffer (GstRTPBasePayload *payloader, GstBuffer *buffer)
{
  return gstcPayloaderBuffer (GST_ELEMENT (payloader), buffer);
}

/* A source of plain bytes has no caps and no times, and RTP needs both. It gets the first caps of the template. */
static gboolean
payloader_sink_event (GstRTPBasePayload *payloader, GstEvent *event)
{
  GstRTPBasePayloadClass *base = g_type_class_peek (GST_TYPE_RTP_BASE_PAYLOAD);

  gstcPayloaderEvent (GST_ELEMENT (payloader), event);
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT) {
    GstSegment segment;

    if (!gst_pad_has_current_caps (payloader->srcpad)) {
      g_autoptr (GstCaps) caps = gst_caps_fixate (gst_pad_get_pad_template_caps (payloader->sinkpad));
      base->sink_event (payloader, gst_event_new_caps (caps));
    }
    gst_event_copy_segment (event, &segment);
    if (segment.format != GST_FORMAT_TIME) {
      gst_segment_init (&segment, GST_FORMAT_TIME);
      gst_event_unref (event);
      event = gst_event_new_segment (&segment);
    }
  }
  return base->sink_event (payloader, event);
}

void
gstc_payloader_class_init (GstRTPBasePayloadClass *klass)
{
  klass->set_caps = payloader_set_caps;
  klass->handle_buffer = payloader_handle_buffer;
  klass->sink_event = payloader_sink_event;
}

gboolean
gstc_payloader_set_encoding (GstRTPBasePayload *payloader, const gchar *encoding, guint rate)
{
  gst_rtp_base_payload_set_options (payloader, "application", TRUE, encoding, rate);
  return gst_rtp_base_payload_set_outcaps (payloader, NULL);
}

static gboolean
depayloader_set_caps (GstRTPBaseDepayload *depayloader, GstCaps *caps)
{
  GstStructure *s = gst_caps_get_structure (caps, 0);
  gint rate = 0;

  gst_structure_get_int (s, "clock-rate", &rate);
  depayloader->clock_rate = rate;
  return gstcDepayloaderCaps (GST_ELEMENT (depayloader), (gchar *) gst_structure_get_string (s, "encoding-name"));
}

static GstBuffer *
depayloader_process (GstRTPBaseDepayload *depayloader, GstBuffer *packet)
{
  return gstcDepayloaderPacket (GST_ELEMENT (depayloader), packet);
}

static gboolean
depayloader_handle_event (GstRTPBaseDepayload *depayloader, GstEvent *event)
{
  GstRTPBaseDepayloadClass *base = g_type_class_peek (GST_TYPE_RTP_BASE_DEPAYLOAD);

  gstcDepayloaderEvent (GST_ELEMENT (depayloader), event);
  return base->handle_event (depayloader, event);
}

void
gstc_depayloader_class_init (GstRTPBaseDepayloadClass *klass)
{
  klass->set_caps = depayloader_set_caps;
  klass->process = depayloader_process;
  klass->handle_event = depayloader_handle_event;
}

/* The base class would drop a packet that another has overtaken. */
void
gstc_depayloader_init (GstRTPBaseDepayload *depayloader)
{
  g_object_set (depayloader, "max-reorder", 0, NULL);
}
