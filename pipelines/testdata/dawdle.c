/* Preloaded into gst-launch-1.0, this lets a pipeline's first errors come before the main loop runs. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <glib.h>

void
g_main_loop_run (GMainLoop *loop)
{
  void (*run) (GMainLoop *) = dlsym (RTLD_NEXT, "g_main_loop_run");

  g_usleep (1500 * 1000);
  run (loop);
}
