/* The part of libgstcuda-1.0's ABI that is used. It is marked unstable, and has stayed the same from 1.22 to 1.28. */
#include <dlfcn.h>
#include <string.h>
#include "gstcuda.h"

#define MEMORY_TYPE "gst.cuda.memory"
#define MAP_CUDA (GST_MAP_FLAG_LAST << 1)

/* The public start of a GstCudaMemory. */
typedef struct {
  GstMemory memory;
  GstObject *context;
  GstVideoInfo info;
} CudaMemory;

static struct {
  gboolean (*gst_cuda_load_library) (void);
  GstObject *(*gst_cuda_context_new_wrapped) (uintptr_t handle, gint device);
  uintptr_t (*gst_cuda_context_get_handle) (GstObject *context);
  GstContext *(*gst_context_new_cuda_context) (GstObject *context);

  /* From 1.24. Until then, a memory's maker waits for its own work before it pushes. */
  gpointer (*gst_cuda_memory_get_stream) (CudaMemory *memory);
  uintptr_t (*gst_cuda_stream_get_handle) (gpointer stream);
} api;

#define FIND(symbol) ((api.symbol = dlsym (library, #symbol)) != NULL)

/* Call it once. Only if it succeeds may a context be wrapped or a frame mapped. */
gboolean
gstcuda_load (void *library)
{
  return library != NULL && FIND (gst_cuda_load_library) && FIND (gst_cuda_context_new_wrapped)
      && FIND (gst_cuda_context_get_handle) && FIND (gst_context_new_cuda_context)
      && FIND (gst_cuda_memory_get_stream) == FIND (gst_cuda_stream_get_handle) && api.gst_cuda_load_library ();
}

/* The result is never freed. */
GstContext *
gstcuda_wrap (uintptr_t handle, gint device)
{
  g_autoptr (GstObject) wrapped = api.gst_cuda_context_new_wrapped (handle, device);

  if (wrapped == NULL)
    return NULL;
  GstContext *context = api.gst_context_new_cuda_context (wrapped);
  GST_OBJECT_FLAG_SET (wrapped, GST_OBJECT_FLAG_MAY_BE_LEAKED);
  GST_MINI_OBJECT_FLAG_SET (context, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  return context;
}

gboolean
gstcuda_holds (GstBuffer *buffer)
{
  return gst_buffer_n_memory (buffer) == 1 && gst_memory_is_type (gst_buffer_peek_memory (buffer, 0), MEMORY_TYPE);
}

/* A memory knows its own layout, which counts for a buffer that has no GstVideoMeta. The frame is on the heap, since
 * Go must not take an address on the GPU for a pointer. */
GstVideoFrame *
gstcuda_map (const GstVideoInfo *info, GstBuffer *buffer, GstcudaPlace *place)
{
  CudaMemory *memory = (CudaMemory *) gst_buffer_peek_memory (buffer, 0);
  g_autofree GstVideoFrame *frame = g_new0 (GstVideoFrame, 1);

  if (memory->info.finfo != info->finfo || memory->info.width < info->width || memory->info.height < info->height
      || !gst_video_frame_map (frame, &memory->info, buffer, GST_MAP_READ | MAP_CUDA | GST_VIDEO_FRAME_MAP_FLAG_NO_REF))
    return NULL;
  for (guint i = 0; i < G_N_ELEMENTS (place->planes); i++) {
    place->planes[i] = (uintptr_t) GST_VIDEO_FRAME_PLANE_DATA (frame, i);
    place->strides[i] = GST_VIDEO_FRAME_PLANE_STRIDE (frame, i);
  }
  gpointer stream = api.gst_cuda_memory_get_stream ? api.gst_cuda_memory_get_stream (memory) : NULL;
  place->stream = stream ? api.gst_cuda_stream_get_handle (stream) : 0;
  place->context = api.gst_cuda_context_get_handle (memory->context);
  g_object_get (memory->context, "cuda-device-id", &place->gpu, NULL);
  return g_steal_pointer (&frame);
}

void
gstcuda_unmap (GstVideoFrame *frame)
{
  gst_video_frame_unmap (frame);
  g_free (frame);
}

void
gstcuda_mend_copy (GstBuffer *buffer)
{
  GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  if (meta == NULL || !gstcuda_holds (buffer))
    return;
  CudaMemory *memory = (CudaMemory *) gst_buffer_peek_memory (buffer, 0);
  memcpy (meta->offset, memory->info.offset, sizeof meta->offset);
  memcpy (meta->stride, memory->info.stride, sizeof meta->stride);
}
