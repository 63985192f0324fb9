// The two functions that GStreamer looks for, by names that it derives from the library's file.
//
// They refuse a host that is written in Go, where a call into this library's own Go runtime would sooner or later
// hang. That is why they are in C.

#include <dlfcn.h>
#include <gst/gst.h>
#include <pthread.h>
#include <signal.h>

#include "_cgo_export.h"

static gboolean host_is_go;

// The priority puts this ahead of the constructor that starts our runtime. Every program that uses cgo exports
// crosscall2; the linker's script hides ours.
__attribute__((constructor(101))) static void look_at_host(void) {
	host_is_go = dlsym(RTLD_DEFAULT, "crosscall2") != NULL;
}

// That constructor cannot be skipped, so the linker sends its two deeds through here. In a Go host, it must not take
// the signals that preempt the host's goroutines, nor start the thread that would initialize a second go-glib.

__typeof__(sigaction) __real_sigaction;
__typeof__(pthread_create) __real_pthread_create;

int __wrap_sigaction(int number, const struct sigaction *action, struct sigaction *old) {
	return __real_sigaction(number, host_is_go ? NULL : action, old);
}

static void *do_nothing(void *unused) { return NULL; }

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
	return __real_pthread_create(thread, attributes, host_is_go ? do_nothing : run, argument);
}

static gboolean refuse(GstPlugin *plugin) {
	g_printerr("masktrack: a Go program cannot load libgstmasktrack.so, which has a Go runtime of its own. "
		"Import masktrack/element and call element.Register() straight after initializing GStreamer, "
		"with GST_REGISTRY_FORK unset.\n");
	return FALSE;
}

static const GstPluginDesc refusal = {
	.major_version = GST_VERSION_MAJOR,
	.minor_version = GST_VERSION_MINOR,
	.name = "masktrack",
	.description = "Not for Go programs, which call element.Register",
	.plugin_init = refuse,
	.version = "0",
	.license = "Apache 2.0",
	.source = "masktrack",
	.package = "masktrack",
	.origin = "Unknown package origin",
};

const GstPluginDesc *gst_plugin_masktrack_get_desc(void) { return host_is_go ? &refusal : pluginDesc(); }

void gst_plugin_masktrack_register(void) {
	if (host_is_go)
		refuse(NULL);
	else
		pluginRegister();
}
