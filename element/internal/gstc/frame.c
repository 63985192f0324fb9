#include "frame.h"

GstCaps *
gstc_sane_caps (const GstCaps *caps)
{
  GstCaps *sane = gst_caps_copy (caps);
  GstStructure *s = gst_caps_get_structure (sane, 0);
  GstVideoInfo info;

  if (!gst_video_info_from_caps (&info, caps))
    return sane;
  if (info.par_n <= 0)
    gst_structure_set (s, "pixel-aspect-ratio", GST_TYPE_FRACTION, 1, 1, NULL);
  if (GST_VIDEO_INFO_IS_GRAY (&info) && info.colorimetry.matrix == GST_VIDEO_COLOR_MATRIX_UNKNOWN) {
    info.colorimetry.matrix = GST_VIDEO_COLOR_MATRIX_BT601;
    g_autofree gchar *colorimetry = gst_video_colorimetry_to_string (&info.colorimetry);
    gst_structure_set (s, "colorimetry", G_TYPE_STRING, colorimetry, NULL);
  }
  return sane;
}

/* Lays a picture out with each row a multiple of so many bytes, and returns its size. */
static gsize
lay_out (GstVideoInfo *info, gint alignment)
{
  gsize size = 0;

  for (guint plane = 0; plane < GST_VIDEO_INFO_N_PLANES (info); plane++) {
    gint components[GST_VIDEO_MAX_COMPONENTS];

    gst_video_format_info_component (info->finfo, plane, components);
    gint c = components[0];
    if (c < 0 || GST_VIDEO_INFO_COMP_PSTRIDE (info, c) <= 0)
      return 0;                 /* a palette, or samples that share bytes */
    info->offset[plane] = size;
    info->stride[plane] = GST_ROUND_UP_N (GST_VIDEO_INFO_COMP_WIDTH (info, c) * GST_VIDEO_INFO_COMP_PSTRIDE (info, c), alignment);
    size += (gsize) info->stride[plane] * GST_VIDEO_INFO_COMP_HEIGHT (info, c);
  }
  return info->size = size;
}

GstBuffer *
gstc_repack (const GstVideoInfo *info, GstBuffer *buffer)
{
  gsize size = gst_buffer_get_size (buffer);

  if (size == info->size || gst_buffer_get_video_meta (buffer) != NULL)
    return buffer;
  for (gint alignment = 1; alignment <= 64; alignment *= 2) {
    GstVideoInfo stored = *info;
    GstVideoFrame from, to;

    if (lay_out (&stored, alignment) != size || size == 0 || !gst_video_frame_map (&from, &stored, buffer, GST_MAP_READ))
      continue;
    GstBuffer *copy = gst_buffer_new_wrapped (g_malloc0 (info->size), info->size);
    gst_buffer_copy_into (copy, buffer, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
    gst_video_frame_map (&to, info, copy, GST_MAP_WRITE);
    gst_video_frame_copy (&to, &from);
    gst_video_frame_unmap (&to);
    gst_video_frame_unmap (&from);
    gst_buffer_unref (buffer);
    return copy;
  }
  return size > info->size ? buffer : NULL;
}

GstVideoConverter *
gstc_fitter_new (const GstVideoInfo *from, const GstVideoInfo *to, gint x, gint y, gint width, gint height)
{
  return gst_video_converter_new (from, to, gst_structure_new ("fit",
          GST_VIDEO_CONVERTER_OPT_DEST_X, G_TYPE_INT, x, GST_VIDEO_CONVERTER_OPT_DEST_Y, G_TYPE_INT, y,
          GST_VIDEO_CONVERTER_OPT_DEST_WIDTH, G_TYPE_INT, width, GST_VIDEO_CONVERTER_OPT_DEST_HEIGHT, G_TYPE_INT, height, NULL));
}

gboolean
gstc_fit (GstVideoConverter *converter, GstVideoInfo *from, GstBuffer *in, GstVideoInfo *to, GstBuffer *out)
{
  GstVideoFrame source, target;

  if (!gst_video_frame_map (&source, from, in, GST_MAP_READ))
    return FALSE;
  source.flags = GST_VIDEO_FRAME_FLAG_NONE;     /* the buffer's may say that it has fields */
  gst_video_frame_map (&target, to, out, GST_MAP_WRITE);
  gst_video_converter_frame (converter, &source, &target);
  gst_video_frame_unmap (&target);
  gst_video_frame_unmap (&source);
  return TRUE;
}
