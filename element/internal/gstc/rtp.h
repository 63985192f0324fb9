/* The bodies of RTP payloaders and depayloaders, on GStreamer's base classes. */
#ifndef MASKTRACK_RTP_H
#define MASKTRACK_RTP_H

#include <gst/rtp/rtp.h>

void gstc_payloader_class_init (GstRTPBasePayloadClass *klass);
gboolean gstc_payloader_set_encoding (GstRTPBasePayload *payloader, const gchar *encoding, guint rate);
void gstc_depayloader_class_init (GstRTPBaseDepayloadClass *klass);
void gstc_depayloader_init (GstRTPBaseDepayload *depayloader);

#endif
