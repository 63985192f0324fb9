#include "gstc.h"

/* Sets *turned if an element upstream of a sink pad, such as videoflip, has been told to turn the video. */
static gboolean
find_turner (GstPad *sink, gpointer turned)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (sink);
  if (peer == NULL)
    return FALSE;

  g_autoptr (GstElement) element = gst_pad_get_parent_element (peer);
  GstVideoOrientationMethod direction = GST_VIDEO_ORIENTATION_IDENTITY;
  if (element != NULL && g_object_class_find_property (G_OBJECT_GET_CLASS (element), "video-direction"))
    g_object_get (element, "video-direction", &direction, NULL);
  if (direction != GST_VIDEO_ORIENTATION_IDENTITY)
    *(gboolean *) turned = TRUE;
  else
    gst_pad_forward (peer, find_turner, turned);
  return *(gboolean *) turned;
}

gboolean
gstc_pad_is_turned_upstream (GstPad *sink)
{
  gboolean turned = FALSE;

  return find_turner (sink, &turned);
}
