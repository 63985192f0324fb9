#include "server.h"
#include "_cgo_export.h"

#include <string.h>

/* The guard puts every request to Go. The stock one would check only DESCRIBE and SETUP, and only of paths that exist. */

typedef struct
{
  GstRTSPAuth parent;
  guintptr owner;
  guint max_connections;
} RestreamGuard;
typedef GstRTSPAuthClass RestreamGuardClass;

G_DEFINE_TYPE (RestreamGuard, restream_guard, GST_TYPE_RTSP_AUTH)

static gboolean
has_room (RestreamGuard *self, GstRTSPServer *server)
{
  GList *clients = gst_rtsp_server_client_filter (server, NULL, NULL);
  guint count = g_list_length (clients);

  g_list_free_full (clients, g_object_unref);
  return count < self->max_connections;
}

static gboolean
admit (RestreamGuard *self, GstRTSPContext *ctx)
{
  gchar *authorization = NULL, *mounted = NULL;
  GstRTSPStatusCode status;

  gst_rtsp_message_get_header (ctx->request, GST_RTSP_HDR_AUTHORIZATION, &authorization, 0);
  status = restreamAdmit (self->owner, ctx->uri ? ctx->uri->abspath : NULL, authorization,
      ctx->method == GST_RTSP_DESCRIBE || ctx->method == GST_RTSP_SETUP,
      gst_rtsp_connection_is_tunneled (gst_rtsp_client_get_connection (ctx->client)), &mounted);
  if (mounted)
    g_object_set_data_full (G_OBJECT (ctx->client), "mounted", mounted, free);
  if (status == GST_RTSP_STS_OK)
    return TRUE;
  gst_rtsp_message_init_response (ctx->response, status, NULL, ctx->request);
  if (status == GST_RTSP_STS_UNAUTHORIZED)
    gst_rtsp_message_add_header (ctx->response, GST_RTSP_HDR_WWW_AUTHENTICATE, "Basic realm=\"masktrack\"");
  gst_rtsp_client_send_message (ctx->client, NULL, ctx->response);
  return FALSE;
}

static gboolean
restream_guard_check (GstRTSPAuth *auth, GstRTSPContext *ctx, const gchar *check)
{
  RestreamGuard *self = (RestreamGuard *) auth;

  if (g_str_equal (check, GST_RTSP_AUTH_CHECK_CONNECT))     /* where the parent starts TLS */
    return has_room (self, ctx->server) && GST_RTSP_AUTH_CLASS (restream_guard_parent_class)->check (auth, ctx, check);
  if (g_str_equal (check, GST_RTSP_AUTH_CHECK_URL))
    return admit (self, ctx);
  return g_str_equal (check, GST_RTSP_AUTH_CHECK_MEDIA_FACTORY_ACCESS)
      || g_str_equal (check, GST_RTSP_AUTH_CHECK_MEDIA_FACTORY_CONSTRUCT);
}

static void
restream_guard_finalize (GObject *object)
{
  restreamForget (((RestreamGuard *) object)->owner);
  G_OBJECT_CLASS (restream_guard_parent_class)->finalize (object);
}

static void
restream_guard_class_init (RestreamGuardClass *class)
{
  class->check = restream_guard_check;
  G_OBJECT_CLASS (class)->finalize = restream_guard_finalize;
}

static void
restream_guard_init (RestreamGuard *self)
{
}

/* A factory makes one stream's media, which all its viewers share, and has Go feed that while it lasts. */

typedef struct
{
  GstRTSPMediaFactory parent;
  guintptr starter;
} RestreamFactory;
typedef GstRTSPMediaFactoryClass RestreamFactoryClass;

G_DEFINE_TYPE (RestreamFactory, restream_factory, GST_TYPE_RTSP_MEDIA_FACTORY)

/* The stock key would have the query in it. */
static gchar *
restream_factory_gen_key (GstRTSPMediaFactory *factory, const GstRTSPUrl *url)
{
  return g_strdup ("all");
}

static void
on_unprepared (GstRTSPMedia *media, gpointer stop)
{
  restreamStop ((guintptr) stop);
}

static void
on_media_gone (gpointer stop, GClosure *closure)
{
  restreamStop ((guintptr) stop);
  restreamForget ((guintptr) stop);
}

static void
restream_factory_media_configure (GstRTSPMediaFactory *factory, GstRTSPMedia *media)
{
  guintptr stop = restreamStart (((RestreamFactory *) factory)->starter, gst_rtsp_media_get_element (media));

  g_signal_connect_data (media, "unprepared", G_CALLBACK (on_unprepared), (gpointer) stop, on_media_gone, 0);
}

static void
restream_factory_finalize (GObject *object)
{
  restreamForget (((RestreamFactory *) object)->starter);
  G_OBJECT_CLASS (restream_factory_parent_class)->finalize (object);
}

static void
restream_factory_class_init (RestreamFactoryClass *class)
{
  class->gen_key = restream_factory_gen_key;
  class->media_configure = restream_factory_media_configure;
  G_OBJECT_CLASS (class)->finalize = restream_factory_finalize;
}

static void
restream_factory_init (RestreamFactory *self)
{
  gst_rtsp_media_factory_set_shared (&self->parent, TRUE);
  /* So video goes only where the token came from, and no other port is opened. */
  gst_rtsp_media_factory_set_protocols (&self->parent, GST_RTSP_LOWER_TRANS_TCP);
}

/* The stock mount points stop their search at the first path that is not under the best so far, and "/a-2" sorts between
   "/a" and "/a/hidden". So "/a" is mounted at "/a/plain", and no path is under another. */

typedef GstRTSPMountPoints RestreamMounts;
typedef GstRTSPMountPointsClass RestreamMountsClass;

G_DEFINE_TYPE (RestreamMounts, restream_mounts, GST_TYPE_RTSP_MOUNT_POINTS)

static gchar *
restream_mounts_make_path (GstRTSPMountPoints *mounts, const GstRTSPUrl *url)
{
  const gchar *path = url->abspath && *url->abspath ? url->abspath : "/", *rest = path + 1 + strcspn (path + 1, "/");

  if (*rest && rest[1] && !g_str_has_prefix (rest, "/stream="))
    return g_strdup (path);
  return g_strdup_printf ("%.*s/plain%s", (gint) (rest - path), path, rest);
}

static void
restream_mounts_class_init (RestreamMountsClass *class)
{
  class->make_path = restream_mounts_make_path;
}

static void
restream_mounts_init (RestreamMounts *self)
{
}

/* The server. */

/* After a TLS handshake that has failed, GStreamer 1.22 leaves the socket open. */
static void
close_socket (gpointer socket)
{
  g_socket_close (socket, NULL);
  g_object_unref (socket);
}

/* A stream whose viewers are all stuck sleeps until one of them has taken something, and would let a new one starve. */
static void
on_play (GstRTSPClient *client, GstRTSPContext *ctx)
{
  GstRTSPStreamTransport *transport = gst_rtsp_session_media_get_transport (ctx->sessmedia, 0);

  if (transport)
    gst_rtsp_stream_transport_message_sent (transport);
}

static void
on_client_connected (GstRTSPServer *server, GstRTSPClient *client)
{
  GSocket *socket = gst_rtsp_connection_get_read_socket (gst_rtsp_client_get_connection (client));

  g_object_set_data_full (G_OBJECT (client), "socket", g_object_ref (socket), close_socket);
  g_signal_connect (client, "play-request", G_CALLBACK (on_play), NULL);
}

Restream *
restream_new (guintptr owner, const gchar *ip, const gchar *port, const gchar *cert, const gchar *key,
    guint max_viewers, guint max_connections, GError **error)
{
  g_autoptr (GstRTSPServer) server = gst_rtsp_server_new ();
  g_autoptr (GstRTSPSessionPool) sessions = gst_rtsp_server_get_session_pool (server);
  g_autoptr (GstRTSPAuth) auth = g_object_new (restream_guard_get_type (), NULL);
  g_autoptr (GstRTSPMountPoints) mounts = g_object_new (restream_mounts_get_type (), NULL);
  GSource *listener;
  Restream *self;

  ((RestreamGuard *) auth)->owner = owner;
  ((RestreamGuard *) auth)->max_connections = max_connections;
  if (*cert) {
    g_autoptr (GTlsCertificate) certificate = g_tls_certificate_new_from_files (cert, key, error);

    if (!certificate)
      return NULL;
    gst_rtsp_auth_set_tls_certificate (auth, certificate);
  }
  g_signal_connect (server, "client-connected", G_CALLBACK (on_client_connected), NULL);
  gst_rtsp_server_set_auth (server, auth);
  gst_rtsp_server_set_mount_points (server, mounts);
  gst_rtsp_server_set_address (server, ip);
  gst_rtsp_server_set_service (server, port);
  gst_rtsp_server_set_backlog (server, max_viewers);
  gst_rtsp_server_set_content_length_limit (server, 4096);
  gst_rtsp_session_pool_set_max_sessions (sessions, max_viewers);
  if (!(listener = gst_rtsp_server_create_source (server, NULL, error)))
    return NULL;

  self = g_new (Restream, 1);
  *self = (Restream) { g_steal_pointer (&server), g_main_context_new (), listener };
  g_source_attach (listener, self->context);
  return self;
}

void
restream_free (Restream *self)
{
  g_source_destroy (self->listener);
  g_source_unref (self->listener);
  g_main_context_unref (self->context);
  g_object_unref (self->server);
  g_free (self);
}

void
restream_mount (Restream *self, const gchar *path, const gchar *bin, guintptr starter)
{
  g_autoptr (GstRTSPMountPoints) mounts = gst_rtsp_server_get_mount_points (self->server);
  RestreamFactory *factory = g_object_new (restream_factory_get_type (), "launch", bin, NULL);

  factory->starter = starter;
  gst_rtsp_mount_points_add_factory (mounts, path, &factory->parent);
}

void
restream_unmount (Restream *self, const gchar *path)
{
  g_autoptr (GstRTSPMountPoints) mounts = gst_rtsp_server_get_mount_points (self->server);

  gst_rtsp_mount_points_remove_factory (mounts, path);
}

static gpointer
copy_text (gpointer text, gpointer unused)
{
  return g_strdup (text);
}

static GstRTSPFilterResult
judge (GstRTSPServer *server, GstRTSPClient *client, gpointer guard)
{
  g_autofree gchar *mounted = g_object_dup_data (G_OBJECT (client), "mounted", copy_text, NULL);
  GList *sessions = gst_rtsp_client_session_filter (client, NULL, NULL);
  gint64 now = g_get_monotonic_time (), *busy = g_object_get_data (G_OBJECT (client), "busy");

  if (sessions || !busy)
    g_object_set_data_full (G_OBJECT (client), "busy", busy = g_memdup2 (&now, sizeof now), g_free);
  g_list_free_full (sessions, g_object_unref);
  /* The client's own thread then ends it, whatever it is in the middle of. */
  if (!restreamKeeps (((RestreamGuard *) guard)->owner, mounted, now - *busy))
    g_socket_shutdown (g_object_get_data (G_OBJECT (client), "socket"), TRUE, TRUE, NULL);
  return GST_RTSP_FILTER_KEEP;
}

void
restream_sweep (Restream *self)
{
  g_autoptr (GstRTSPSessionPool) sessions = gst_rtsp_server_get_session_pool (self->server);
  g_autoptr (GstRTSPAuth) guard = gst_rtsp_server_get_auth (self->server);

  gst_rtsp_session_pool_cleanup (sessions);
  gst_rtsp_server_client_filter (self->server, judge, guard);
}
