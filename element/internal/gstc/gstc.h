/* What cgo cannot call by itself: macros, variadic functions and function pointers. */
#ifndef MASKTRACK_GSTC_H
#define MASKTRACK_GSTC_H

#include <stdint.h>
#include <gst/gst.h>
#include <gst/video/video.h>

/* element.c */
gboolean gstc_plugin_init (GstPlugin *plugin);
void gstc_add_text_action (GType type, const gchar *name, uintptr_t handle);
GValue *gstc_thread_value (GType type);
void gstc_post_text (GstElement *element, const gchar *name, const gchar *field, const gchar *text);
void gstc_await_state_change (GstElement *element);

/* orientation.c */
gboolean gstc_pad_is_turned_upstream (GstPad *sink);

/* pad.c */
void gstc_pad_handle (GstPad *pad, uintptr_t handle);
void gstc_pad_join (GstPad *pad, GstPad *partner, gboolean proxy);
gboolean gstc_pad_seeks_in_bytes (GstPad *pad);
void gstc_pad_copy_sticky_events (GstPad *from, GstPad *to);

/* restart.c */
void gstc_pad_restart (GstPad *src);

/* sinks.c */
typedef void (*GstcSinkFunc) (GstElement *sink, GstPad *pad, gpointer data);
void gstc_pad_visit_sinks (GstPad *src, GstcSinkFunc call, gpointer data);
void gstc_pad_preroll_sinks (GstPad *src);
GstClockTime gstc_pad_running_time_on_show (GstPad *src);

/* meta.c */
void gstc_meta_register (const gchar *name, uintptr_t handle);
GstStructure *gstc_meta_replace (GstBuffer *buffer, const gchar *name);
void gstc_set_int (GstStructure *s, const gchar *field, gint v);
void gstc_set_int64 (GstStructure *s, const gchar *field, gint64 v);
void gstc_set_double (GstStructure *s, const gchar *field, gdouble v);
void gstc_set_boolean (GstStructure *s, const gchar *field, gboolean v);
void gstc_set_string (GstStructure *s, const gchar *field, const gchar *v);
void gstc_set_numbers (GstStructure *s, const gchar *field, GType type, const gdouble *v, gsize n);
void gstc_take_boxed (GstStructure *s, const gchar *field, GType type, gpointer v);
gboolean gstc_get_numbers (const GstStructure *s, const gchar *field, gdouble *v, gsize n);
gpointer gstc_get_boxed (const GstStructure *s, const gchar *field, GType type);

#endif
