package gstc

// #include "gstc.h"
import "C"

import (
	"fmt"
	"path/filepath"
	"runtime"
	"sync"
	"unsafe"
)

// A Level is a GstDebugLevel.
type Level C.GstDebugLevel

// The levels that the elements log at.
const (
	LevelInfo  Level = C.GST_LEVEL_INFO
	LevelDebug Level = C.GST_LEVEL_DEBUG
	LevelLog   Level = C.GST_LEVEL_LOG
)

var category = sync.OnceValue(func() *C.GstDebugCategory {
	return C._gst_debug_category_new(literal("masktrack"), 0, literal("Mask tracking"))
})

// RegisterLog makes the debug category, so that --gst-debug-help lists it.
func RegisterLog() { category() }

// Log writes a line in the masktrack debug category, if GST_DEBUG asks for its level.
func (e Element) Log(level Level, format string, args ...any) {
	if Level(C.gst_debug_category_get_threshold(category())) < level {
		return
	}
	_, file, line, _ := runtime.Caller(1)
	text := newText(fmt.Sprintf(format, args...))
	defer freeText(text)
	C.gst_debug_log_literal(category(), C.GstDebugLevel(level), literal(filepath.Base(file)), literal(""), C.gint(line),
		(*C.GObject)(unsafe.Pointer(e.p)), text)
}
