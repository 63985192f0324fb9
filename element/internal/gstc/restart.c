#include <gst/base/gstbasesink.h>

#include "gstc.h"

/* filesink empties its file at the end of a flush, and then has GstBaseSink do the rest. This does only the rest. */
static GstPadProbeReturn
keep_file (GstPad *pad, GstPadProbeInfo *info, gpointer sink)
{
  GstEvent *event = GST_PAD_PROBE_INFO_EVENT (info);

  if (GST_EVENT_TYPE (event) != GST_EVENT_FLUSH_STOP)
    return GST_PAD_PROBE_OK;
  GST_BASE_SINK_CLASS (g_type_class_peek (GST_TYPE_BASE_SINK))->event (sink, event);
  return GST_PAD_PROBE_HANDLED;
}

typedef struct
{
  GstPad *pad;
  gulong id;
} Probe;

static void
guard_file (GstElement *sink, GstPad *pad, gpointer probes)
{
  if (g_str_equal (G_OBJECT_TYPE_NAME (sink), "GstFileSink")) {
    Probe probe = { gst_object_ref (pad), gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_FLUSH, keep_file, sink, NULL) };
    g_array_append_val (probes, probe);
  }
}

void
gstc_pad_restart (GstPad *src)
{
  g_autoptr (GArray) probes = g_array_new (FALSE, FALSE, sizeof (Probe));

  gstc_pad_visit_sinks (src, guard_file, probes);
  gst_pad_push_event (src, gst_event_new_flush_start ());
  gst_pad_push_event (src, gst_event_new_flush_stop (FALSE));
  for (guint i = 0; i < probes->len; i++) {
    Probe probe = g_array_index (probes, Probe, i);
    gst_pad_remove_probe (probe.pad, probe.id);
    gst_object_unref (probe.pad);
  }
}
