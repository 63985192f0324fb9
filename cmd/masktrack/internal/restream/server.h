#pragma once

#include <stdlib.h>
#include <gst/rtsp-server/rtsp-server.h>

/* A listening server. Iterating its context accepts connections, which a thread of its own then answers. */
typedef struct
{
  GstRTSPServer *server;
  GMainContext *context;
  GSource *listener;
} Restream;

/* Each guintptr is a Go handle, which is taken over. An empty cert means no TLS. */
Restream *restream_new (guintptr owner, const gchar *ip, const gchar *port, const gchar *cert, const gchar *key,
    guint max_viewers, guint max_connections, GError **error);
void restream_free (Restream *self);

/* Replaces what is at a path. Its viewers keep what they have. */
void restream_mount (Restream *self, const gchar *path, const gchar *bin, guintptr starter);
void restream_unmount (Restream *self, const gchar *path);

/* Ends the sessions that have timed out, and the connections that the owner does not keep. */
void restream_sweep (Restream *self);
