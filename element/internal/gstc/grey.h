/* Negotiation for an element that makes grey video of its input's size and rate. */
#ifndef MASKTRACK_GREY_H
#define MASKTRACK_GREY_H

#include "gstc.h"

void gstc_answer_with_geometry (GstQuery *query, GstPad *pad, GstPad *other);
gboolean gstc_negotiate_grey (GstPad *src, GstVideoInfo *video, gboolean same_range, GstVideoInfo *grey);
gboolean gstc_is_flushing (GstPad *pad);

#endif
