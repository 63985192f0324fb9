#include "media.h"

/* The sound that goes into an MP4 as it is. */
#define SOUND_AS_IT_IS \
  "audio/mpeg, mpegversion=4, stream-format={ raw, adts }, channels=[ 1, 8 ]; audio/mpeg, mpegversion=1, layer=3;" \
  "audio/x-ac3, channels=[ 1, 6 ]; audio/x-alac, channels=[ 1, 2 ]; audio/x-opus, channels=[ 1, 8 ]"

/* What the callbacks of one pipeline share. The pipeline owns it, and the elements. */
typedef struct
{
  GstElement *pipeline, *mux;
  GstPad *video;
  gulong held;                  /* the probe that keeps the video back: a muxer takes no track after its first buffer */
  gint tracks;
  gboolean movie;               /* the source is an MP4 or a MOV, whose tracks state their length */
  guint64 blank_from, blank_to; /* bytes of the source that are read as zeros */
} Dubbing;

static gboolean
sound_is (GstCaps *caps, const gchar *kind)
{
  return gst_caps_get_size (caps) > 0 && g_str_has_prefix (gst_structure_get_name (gst_caps_get_structure (caps, 0)), kind);
}

/* Drops tags and chapters. A muxer goes by running time, and frames are placed by stream time, so it makes the two alike. */
static GstPadProbeReturn
sound_strip (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstEvent *event = GST_PAD_PROBE_INFO_EVENT (info);
  GstSegment segment;

  if (GST_EVENT_TYPE (event) == GST_EVENT_TAG || GST_EVENT_TYPE (event) == GST_EVENT_TOC)
    return GST_PAD_PROBE_DROP;
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT) {
    gst_event_copy_segment (event, &segment);
    segment.base = segment.time;
    GST_PAD_PROBE_INFO_DATA (info) = gst_event_new_segment (&segment);
    gst_event_unref (event);
  }
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
sound_blank (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Dubbing *d = data;
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (info);
  guint64 offset = GST_BUFFER_OFFSET (buffer);
  guint64 from = MAX (d->blank_from, offset), to = MIN (d->blank_to, offset + gst_buffer_get_size (buffer));

  if (from < to) {
    GST_PAD_PROBE_INFO_DATA (info) = buffer = gst_buffer_make_writable (buffer);
    gst_buffer_memset (buffer, from - offset, 0, to - from);
  }
  return GST_PAD_PROBE_OK;
}

/* The time that a track's latest buffer came with, and where it really ends. */
typedef struct
{
  GstClockTime stated, end;
} SoundClock;

/* qtdemux gives all the buffers of a MOV's LPCM one time, and an encoder would keep only the first few. */
static GstPadProbeReturn
sound_retime (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  SoundClock *clock = data;
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (info);

  if (!GST_BUFFER_PTS_IS_VALID (buffer) || !GST_BUFFER_DURATION_IS_VALID (buffer))
    return GST_PAD_PROBE_OK;
  if (GST_BUFFER_PTS (buffer) == clock->stated) {
    GST_PAD_PROBE_INFO_DATA (info) = buffer = gst_buffer_make_writable (buffer);
    GST_BUFFER_PTS (buffer) = clock->end;
  } else {
    clock->stated = GST_BUFFER_PTS (buffer);
  }
  clock->end = GST_BUFFER_PTS (buffer) + GST_BUFFER_DURATION (buffer);
  return GST_PAD_PROBE_OK;
}

/* In some runs qtdemux ends a MOV's LPCM of 96 kHz after one buffer, and says nothing. */
static GstPadProbeReturn
sound_check_end (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  SoundClock *clock = data;
  g_autoptr (GstEvent) event = NULL;
  g_autoptr (GstElement) branch = NULL;
  const GstSegment *segment;

  if (GST_EVENT_TYPE (GST_PAD_PROBE_INFO_EVENT (info)) != GST_EVENT_EOS || !(event = gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0)))
    return GST_PAD_PROBE_OK;
  gst_event_parse_segment (event, &segment);
  if (!GST_CLOCK_TIME_IS_VALID (segment->stop) || clock->end + GST_SECOND > segment->stop || 2 * clock->end > segment->start + segment->stop)
    return GST_PAD_PROBE_OK;
  branch = gst_pad_get_parent_element (pad);
  GST_ELEMENT_ERROR (branch, STREAM, DEMUX, ("GStreamer has read less than half of a track: try again, or convert the sound"), (NULL));
  return GST_PAD_PROBE_DROP;
}

/* Answers decodebin's autoplug-select, so that it decodes only the sound that must be. */
static gint
sound_select (GstElement *decodebin, GstPad *pad, GstCaps *caps, GstElementFactory *factory, Dubbing *d)
{
  enum { TRY, EXPOSE };
  g_autoptr (GstCaps) fit = gst_caps_from_string (SOUND_AS_IT_IS);

  d->movie |= sound_is (caps, "video/quicktime");
  if (!gst_element_factory_list_is_type (factory, GST_ELEMENT_FACTORY_TYPE_DECODER))
    return TRY;
  return !sound_is (caps, "audio/") || gst_caps_can_intersect (caps, fit) ? EXPOSE : TRY;
}

static void
sound_unknown (GstElement *decodebin, GstPad *pad, GstCaps *caps, gpointer unused)
{
  if (sound_is (caps, "audio/"))
    GST_ELEMENT_ERROR (decodebin, STREAM, CODEC_NOT_FOUND,
        ("GStreamer has no decoder for %s", gst_structure_get_name (gst_caps_get_structure (caps, 0))), (NULL));
}

/* Describes what goes between a track and the muxer. */
static gchar *
sound_branch (const GstStructure *format)
{
  GString *branch = g_string_new (NULL);
  gint version = 0, channels = 0;
  guint64 speakers = 0;

  gst_structure_get_int (format, "mpegversion", &version);
  gst_structure_get_int (format, "channels", &channels);
  gst_structure_get (format, "channel-mask", GST_TYPE_BITMASK, &speakers, NULL);
  if (gst_structure_has_name (format, "audio/x-raw")) {
    if (channels > 2 && speakers == 0) {        /* a camera's microphones, for which AAC has no layout */
      gchar share[G_ASCII_DTOSTR_BUF_SIZE];

      g_ascii_dtostr (share, sizeof share, 1.0 / channels);
      g_string_append (branch, "audioconvert mix-matrix=\"<<");
      for (gint i = 0; i < channels; i++)
        g_string_append_printf (branch, "%s(float)%s", i > 0 ? "," : "", share);
      g_string_append (branch, ">>\" ! audio/x-raw,channels=1 ! ");
    }
    /* The encoder is 1,024 samples late, which at a telephone's rate would be heard. */
    g_string_append (branch, "audioconvert ! audioresample ! audio/x-raw,rate=48000 ! avenc_aac bitrate=192000 ! ");
  } else if (version == 4) {
    g_string_append (branch, "aacparse ! ");    /* which takes off ADTS's headers */
  }
  return g_string_free (g_string_append (branch, "queue"), FALSE);
}

static void
sound_add_track (GstElement *decodebin, GstPad *pad, Dubbing *d)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstPad) in = NULL, out = NULL, track = NULL;
  g_autofree gchar *description = NULL;
  GstElement *branch;

  if (!caps)
    caps = gst_pad_query_caps (pad, NULL);
  if (!sound_is (caps, "audio/"))
    return;
  description = sound_branch (gst_caps_get_structure (caps, 0));
  branch = gst_parse_bin_from_description_full (description, TRUE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (!branch) {
    GST_ELEMENT_ERROR (decodebin, CORE, MISSING_PLUGIN, ("GStreamer lacks a plugin: %s", error->message), (NULL));
    return;
  }
  gst_bin_add (GST_BIN (d->pipeline), branch);
  in = gst_element_get_static_pad (branch, "sink");
  out = gst_element_get_static_pad (branch, "src");
  track = gst_element_request_pad_simple (d->mux, "audio_%u");
  gst_pad_add_probe (out, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, sound_strip, NULL, NULL);
  if (sound_is (caps, "audio/x-raw")) {
    SoundClock *clock = g_memdup2 (&(SoundClock) { .stated = GST_CLOCK_TIME_NONE }, sizeof (SoundClock));

    gst_pad_add_probe (in, GST_PAD_PROBE_TYPE_BUFFER, sound_retime, clock, g_free);
    if (d->movie)
      gst_pad_add_probe (in, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, sound_check_end, clock, NULL);
  }
  if (!track || gst_pad_link (out, track) != GST_PAD_LINK_OK || !gst_element_sync_state_with_parent (branch)
      || gst_pad_link (pad, in) != GST_PAD_LINK_OK)
    GST_ELEMENT_ERROR (decodebin, STREAM, FORMAT, ("an MP4 cannot take one of its tracks"), (NULL));
  d->tracks++;
}

static void
sound_begin (GstElement *decodebin, Dubbing *d)
{
  if (d->tracks == 0) {
    gst_element_post_message (decodebin, gst_message_new_application (GST_OBJECT (decodebin), gst_structure_new_empty ("silent")));
  } else if (d->held) {
    gst_pad_remove_probe (d->video, d->held);
    d->held = 0;
  }
}

/* Has each sound track that decodebin finds linked to the muxer. If there is none, an application message says so. */
static void
sound_attend (GstElement *pipeline, GstElement *source, GstElement *decodebin, GstElement *video, GstElement *mux,
    gint64 start, guint64 blank_from, guint64 blank_to)
{
  g_autoptr (GstPad) bytes = gst_element_get_static_pad (source, "src");
  g_autoptr (GstPad) in = gst_element_get_static_pad (video, "sink"), out = gst_element_get_static_pad (video, "src");
  g_autoptr (GstPad) track = gst_pad_get_peer (out);
  Dubbing *d = g_new (Dubbing, 1);

  *d = (Dubbing) { .pipeline = pipeline, .mux = mux, .video = out, .blank_from = blank_from, .blank_to = blank_to };
  g_object_set_data_full (G_OBJECT (pipeline), "dubbing", d, g_free);
  d->held = gst_pad_add_probe (out, GST_PAD_PROBE_TYPE_BLOCK | GST_PAD_PROBE_TYPE_BUFFER, NULL, NULL, NULL);
  gst_pad_add_probe (in, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, sound_strip, NULL, NULL);
  gst_pad_set_offset (out, start);
  g_object_set (track, "trak-timescale", 90000, NULL);  /* as masksink's; the sound's is its rate */
  gst_pad_add_probe (bytes, GST_PAD_PROBE_TYPE_BUFFER, sound_blank, d, NULL);
  g_signal_connect (decodebin, "autoplug-select", G_CALLBACK (sound_select), d);
  g_signal_connect (decodebin, "unknown-type", G_CALLBACK (sound_unknown), NULL);
  g_signal_connect (decodebin, "pad-added", G_CALLBACK (sound_add_track), d);
  g_signal_connect (decodebin, "no-more-pads", G_CALLBACK (sound_begin), d);
}
