// The plugin command is the entry point of libgstmasktrack.so. Build it with -buildmode=c-shared.
package main

import "C"

import (
	"fmt"
	"os"
	"unsafe"

	"masktrack/element"
)

//export gst_plugin_masktrack_get_desc
func gst_plugin_masktrack_get_desc() unsafe.Pointer { //nolint:revive // GStreamer derives this name from the file's
	return element.PluginDesc()
}

//export gst_plugin_masktrack_register
func gst_plugin_masktrack_register() { //nolint:revive // the name that GST_PLUGIN_STATIC_REGISTER calls
	if err := element.Register(); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
}

func main() {}
