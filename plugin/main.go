// The plugin command is the entry point of libgstmasktrack.so. Build it with -buildmode=c-shared.
package main

import "C"

import (
	"fmt"
	"os"
	"unsafe"

	"masktrack/element"
)

// GStreamer derives the names of these two functions from the name of the library's file.

//export gst_plugin_masktrack_get_desc
func gst_plugin_masktrack_get_desc() unsafe.Pointer {
	return element.PluginDesc()
}

//export gst_plugin_masktrack_register
func gst_plugin_masktrack_register() {
	if err := element.Register(); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
}

func main() {}
