package gstframe

/*
#cgo LDFLAGS: -ldl
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <gst/video/video.h>

// The running GStreamer may not be the system's, so look first beside its video library.
static void *
open_library (const char *name)
{
  void *library = NULL;
  Dl_info video;

  if (dladdr (gst_video_format_get_info (GST_VIDEO_FORMAT_GRAY8), &video)) {
    g_autofree gchar *folder = g_path_get_dirname (video.dli_fname);
    g_autofree gchar *path = g_build_filename (folder, name, NULL);

    library = dlopen (path, RTLD_NOW);
  }
  return library ? library : dlopen (name, RTLD_NOW);
}
*/
import "C"

import "unsafe"

// OpenLibrary returns dlopen's handle on one of the running GStreamer's libraries, or nil if it has no such.
func OpenLibrary(name string) unsafe.Pointer {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	return C.open_library(text)
}
