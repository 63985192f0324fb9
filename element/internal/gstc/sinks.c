#include "gstc.h"

/* What to do with each sink downstream of a pad. */
typedef struct
{
  GstcSinkFunc call;
  gpointer data;
} Visit;

static gboolean
visit_sinks (GstPad *src, gpointer data)
{
  Visit *visit = data;
  g_autoptr (GstPad) peer = gst_pad_get_peer (src);
  if (peer == NULL)
    return FALSE;

  g_autoptr (GstElement) element = gst_pad_get_parent_element (peer);
  if (element != NULL && !GST_IS_BIN (element) && GST_OBJECT_FLAG_IS_SET (element, GST_ELEMENT_FLAG_SINK))
    visit->call (element, peer, visit->data);
  else
    gst_pad_forward (peer, visit_sinks, visit);
  return FALSE;                 /* go on to the other branches */
}

void
gstc_pad_visit_sinks (GstPad *src, GstcSinkFunc call, gpointer data)
{
  visit_sinks (src, &(Visit) { call, data });
}

/* The earliest running time that a sink has reached: of those that take raw video, and of the others. */
typedef struct
{
  GstClockTime video, other;
} Reached;

/* A sink's position follows the clock, which in a pause is behind the frame that it has prerolled and shows. */
static void
ask_sink (GstElement *sink, GstPad *pad, gpointer data)
{
  Reached *reached = data;
  g_autoptr (GstSample) sample = NULL;

  if (g_object_class_find_property (G_OBJECT_GET_CLASS (sink), "last-sample"))
    g_object_get (sink, "last-sample", &sample, NULL);
  if (sample == NULL || gst_sample_get_caps (sample) == NULL
      || gst_sample_get_segment (sample)->format != GST_FORMAT_TIME)
    return;

  GstClockTime pts = GST_BUFFER_PTS (gst_sample_get_buffer (sample));
  GstClockTime running = gst_segment_to_running_time (gst_sample_get_segment (sample), GST_FORMAT_TIME, pts);
  gboolean video = gst_structure_has_name (gst_caps_get_structure (gst_sample_get_caps (sample), 0), "video/x-raw");
  GstClockTime *earliest = video ? &reached->video : &reached->other;
  *earliest = MIN (*earliest, running);
}

GstClockTime
gstc_pad_running_time_on_show (GstPad *src)
{
  Reached reached = { GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE };

  gstc_pad_visit_sinks (src, ask_sink, &reached);
  return GST_CLOCK_TIME_IS_VALID (reached.video) ? reached.video : reached.other;
}

#define PREROLLING "masktrack-prerolling"

static void
send_gap (GstElement *sink, gpointer pad)
{
  g_autoptr (GstEvent) event = gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0);
  const GstSegment *segment = NULL;

  if (event != NULL)
    gst_event_parse_segment (event, &segment);
  gst_pad_send_event (pad, gst_event_new_gap (segment && segment->format == GST_FORMAT_TIME ? segment->start : 0, 0));
  g_object_set_data (pad, PREROLLING, NULL);
}

static void
preroll_sink (GstElement *sink, GstPad *pad, gpointer unused)
{
  GST_OBJECT_LOCK (sink);
  gboolean waiting = GST_STATE_RETURN (sink) == GST_STATE_CHANGE_ASYNC;
  GST_OBJECT_UNLOCK (sink);

  /* A sink keeps the thread that prerolls it until it plays. */
  if (waiting && g_object_replace_data (G_OBJECT (pad), PREROLLING, NULL, pad, NULL, NULL))
    gst_element_call_async (sink, send_gap, gst_object_ref (pad), gst_object_unref);
}

/* The gap goes straight to each sink, since encoders hold events back until they have a frame, and mixers cannot take
 * one before a segment. */
void
gstc_pad_preroll_sinks (GstPad *src)
{
  gstc_pad_visit_sinks (src, preroll_sink, NULL);
}
