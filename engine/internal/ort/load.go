// Package ort runs graphs in ONNX Runtime, on memory that the caller owns.
package ort

/*
#cgo LDFLAGS: -ldl
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>

// The shared library that holds this code, or "" when it is part of the program.
static const char *own_library(void) {
	Dl_info info;
	struct link_map *map;
	return dladdr1((void *)own_library, &info, (void **)&map, RTLD_DL_LINKMAP) ? map->l_name : "";
}
*/
import "C"

import (
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	onnx "github.com/yalue/onnxruntime_go"
)

// LibraryVariable is the environment variable that names the runtime library, or its folder.
const LibraryVariable = "MASKTRACK_ONNXRUNTIME"

// LibraryName is the runtime library's file name.
const LibraryName = "libonnxruntime.so.1"

// installDir is where an installation keeps the library. The linker sets it.
var installDir string

// Microsoft's builds send telemetry unless this is set when they start. Changing the environment is not safe beside
// threads that read it, so it is done as early as can be.
func init() { _ = os.Setenv("ORT_DISABLE_TELEMETRY", "1") }

// A Library is the loaded runtime.
type Library struct{ Path, Version string }

var loaded struct {
	sync.Mutex
	Library
}

// Load loads the runtime, once for the life of the process.
func Load() (Library, error) {
	loaded.Lock()
	defer loaded.Unlock()
	if loaded.Path != "" {
		return loaded.Library, nil
	}
	path := locate()
	if err := start(path); err != nil {
		return Library{}, fmt.Errorf("cannot load ONNX Runtime 1.24 or later (%w): run scripts/setup, or set %s to the path of %s",
			err, LibraryVariable, LibraryName)
	}
	loaded.Library = Library{path, onnx.GetVersion()}
	return loaded.Library, nil
}

func start(path string) error {
	if filepath.IsAbs(path) {
		if err := checkWhole(path); err != nil {
			return err
		}
	}
	if !onnx.IsInitialized() { // a Go host may use the binding too
		onnx.SetSharedLibraryPath(path)
		if err := onnx.InitializeEnvironment(onnx.WithLogLevelError()); err != nil {
			return err
		}
	}
	return errors.Join(onnx.DisableTelemetry(), findAPI(path))
}

// checkWhole refuses a library that is cut short, on which the loader would crash. The section headers come last.
func checkWhole(path string) error {
	file, err := elf.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return err
	} else if err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	return file.Close()
}

// locate gives the library's real path, beside which it finds its providers, or else its bare name for the loader.
func locate() string {
	if path := os.Getenv(LibraryVariable); path != "" {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			path = filepath.Join(path, LibraryName)
		}
		return resolve(path)
	}
	self := C.GoString(C.own_library())
	if self == "" {
		self, _ = os.Executable()
	}
	for _, dir := range []string{filepath.Dir(resolve(self)), installDir} {
		path := filepath.Join(dir, LibraryName)
		if _, err := os.Stat(path); err == nil && dir != "" {
			return resolve(path)
		}
	}
	return LibraryName
}

func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	path, _ = filepath.Abs(path)
	return path
}
