#include "gstc.h"

/* The earliest running time that a sink has reached: of those that take raw video, and of the others. */
typedef struct
{
  GstClockTime video, other;
} Reached;

/* A paused sink shows the buffer that it has prerolled on, which may be later than its position. */
static void
ask_sink (GstElement *sink, Reached *reached)
{
  g_autoptr (GstSample) sample = NULL;

  if (g_object_class_find_property (G_OBJECT_GET_CLASS (sink), "last-sample") != NULL)
    g_object_get (sink, "last-sample", &sample, NULL);
  if (sample == NULL || gst_sample_get_buffer (sample) == NULL || gst_sample_get_caps (sample) == NULL)
    return;

  const GstSegment *segment = gst_sample_get_segment (sample);
  if (segment->format != GST_FORMAT_TIME)
    return;

  GstClockTime pts = GST_BUFFER_PTS (gst_sample_get_buffer (sample));
  GstClockTime running = gst_segment_to_running_time (segment, GST_FORMAT_TIME, pts);
  gboolean video = gst_structure_has_name (gst_caps_get_structure (gst_sample_get_caps (sample), 0), "video/x-raw");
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
    ask_sink (element, reached);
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
