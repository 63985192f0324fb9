#include <stdint.h>
#include <gst/video/video.h>

#define GSTCUDA_FEATURE "memory:CUDAMemory"

/* Where a mapped frame is. */
typedef struct {
  uintptr_t planes[2], context, stream;
  gint strides[2];
  guint gpu;
} GstcudaPlace;

gboolean gstcuda_load (void *library);
GstContext *gstcuda_wrap (uintptr_t handle, gint device);
gboolean gstcuda_holds (GstBuffer *buffer);
GstVideoFrame *gstcuda_map (const GstVideoInfo *info, GstBuffer *buffer, GstcudaPlace *place);
void gstcuda_unmap (GstVideoFrame *frame);
void gstcuda_mend_copy (GstBuffer *buffer);
