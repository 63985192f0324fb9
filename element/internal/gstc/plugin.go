package gstc

// #include "gstc.h"
import "C"

import (
	"unsafe"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"
)

// PluginInfo is what gst-inspect shows about a plugin.
type PluginInfo struct {
	Name, Description, Version, License, Origin string
}

// A Plugin is a GstPluginDesc that lives as long as the process.
type Plugin struct{ desc *C.GstPluginDesc }

// pluginInit is global because a GstPluginDesc has no room for user data.
var pluginInit func(*gst.Plugin) bool

// NewPlugin describes the process's one Go plugin. GStreamer calls register when it loads the plugin.
func NewPlugin(info PluginInfo, register func(*gst.Plugin) bool) Plugin {
	pluginInit = register
	desc := (*C.GstPluginDesc)(C.g_malloc0(C.sizeof_GstPluginDesc))
	desc.major_version, desc.minor_version = C.GST_VERSION_MAJOR, C.GST_VERSION_MINOR
	desc.name, desc.source, desc._package = literal(info.Name), literal(info.Name), literal(info.Name)
	desc.description, desc.version = literal(info.Description), literal(info.Version)
	desc.license, desc.origin = literal(info.License), literal(info.Origin)
	desc.plugin_init = C.GstPluginInitFunc(C.gstc_plugin_init)
	return Plugin{desc}
}

// Pointer returns the GstPluginDesc.
func (p Plugin) Pointer() unsafe.Pointer { return unsafe.Pointer(p.desc) }

// RegisterStatic initializes GStreamer if nobody has, and adds the plugin to its registry.
func (p Plugin) RegisterStatic() bool {
	d := p.desc
	return C.gst_init_check(nil, nil, nil) != 0 && C.gst_plugin_register_static(d.major_version, d.minor_version,
		d.name, d.description, d.plugin_init, d.version, d.license, d.source, d._package, d.origin) != 0
}

//export gstcPluginInit
func gstcPluginInit(plugin *C.GstPlugin) C.gboolean {
	defer Element{}.Recover()
	return gboolean(pluginInit(&gst.Plugin{Object: borrow(unsafe.Pointer(plugin))}))
}

// borrow wraps an object for go-gst with no reference and no finalizer.
func borrow(object unsafe.Pointer) *gst.Object {
	return &gst.Object{InitiallyUnowned: &glib.InitiallyUnowned{Object: &glib.Object{GObject: glib.ToGObject(object)}}}
}
