#include "gstc.h"

void gstc_pipeline_listen (GstElement *pipeline, uintptr_t handle);
void gstc_object_set (gpointer object, const gchar *name, const gchar *text);
void gstc_connect (GstElement *element, const gchar *signal, uintptr_t handle);
void gstc_pad_watch (GstPad *pad, GstPadProbeType type, uintptr_t handle);
void gstc_pad_await_key_frame (GstPad *pad);
void gstc_set_flag (GstElement *element, guint flag);
gboolean gstc_is_video_decoder (GstElement *element);
gboolean gstc_is_describe (gpointer rtsp_message);
void gstc_source_class_init (GstElementClass *klass);
void gstc_sink_class_init (gpointer klass);
