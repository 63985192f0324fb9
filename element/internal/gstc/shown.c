#include "gstc.h"

/* The earliest running time that a sink has reached: of those that take raw video, and of the others. */
typedef struct
{
  GstClockTime video, other;
} Reached;

/* A sink answers a position query only as an element, and in stream time. */
static void
ask_sink (GstElement *sink, GstPad *pad, Reached *reached)
{
  g_autoptr (GstEvent) event = gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  const GstSegment *segment;
  gint64 position;

  if (event == NULL || caps == NULL)
    return;
  gst_event_parse_segment (event, &segment);
  if (segment->format != GST_FORMAT_TIME || !gst_element_query_position (sink, GST_FORMAT_TIME, &position))
    return;

  GstClockTime pts = gst_segment_position_from_stream_time (segment, GST_FORMAT_TIME, position);
  GstClockTime running = gst_segment_to_running_time (segment, GST_FORMAT_TIME, pts);
  gboolean video = gst_structure_has_name (gst_caps_get_structure (caps, 0), "video/x-raw");
  GstClockTime *earliest = video ? &reached->video : &reached->other;
  *earliest = MIN (*earliest, running);
}

static gboolean
ask_downstream (GstPad *src, gpointer reached)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (src);
  if (peer == NULL)
    return FALSE;

  g_autoptr (GstElement) element = gst_pad_get_parent_element (peer);
  if (element != NULL && !GST_IS_BIN (element) && GST_OBJECT_FLAG_IS_SET (element, GST_ELEMENT_FLAG_SINK))
    ask_sink (element, peer, reached);
  else
    gst_pad_forward (peer, ask_downstream, reached);
  return FALSE;                 /* go on to the other branches */
}

GstClockTime
gstc_pad_running_time_on_show (GstPad *src)
{
  Reached reached = { GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE };

  ask_downstream (src, &reached);
  return GST_CLOCK_TIME_IS_VALID (reached.video) ? reached.video : reached.other;
}
