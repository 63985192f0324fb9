// Package enginetest gives tests the runtime, models and footage that they need.
package enginetest

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"masktrack/engine/internal/hub"
	"masktrack/engine/internal/ort"
)

// Root is the checkout that the test runs in: the nearest folder above it with a go.mod.
func Root(tb testing.TB) string {
	tb.Helper()
	dir, err := findRoot()
	if err != nil {
		tb.Fatal(err)
	}
	return dir
}

func findRoot() (string, error) {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("the test is not running inside a Go module")
}

// Runtime loads ONNX Runtime or fails the test. Unless the environment names another, this process and its children
// use the one that scripts/setup put in the checkout.
func Runtime(tb testing.TB) {
	tb.Helper()
	if err := loadRuntime(); err != nil {
		tb.Fatal(err)
	}
}

func loadRuntime() error {
	root, err := findRoot()
	if err != nil {
		return err
	}
	path := filepath.Join(root, ".deps", "onnxruntime", ort.LibraryName)
	if _, err := os.Stat(path); err == nil && os.Getenv(ort.LibraryVariable) == "" {
		if err := os.Setenv(ort.LibraryVariable, path); err != nil {
			return err
		}
	}
	_, err = ort.Load()
	return err
}

// RealModel is the name of the default model, which must have been pulled. With -short it skips the test.
func RealModel(tb testing.TB) string {
	tb.Helper()
	const name = "sam2.1-tiny"
	if testing.Short() {
		tb.Skip("-short leaves out the tests on real weights")
	}
	Runtime(tb)
	if _, err := hub.Resolve(tb.Context(), name, hub.Options{NoDownload: true}); err != nil {
		tb.Fatal(err)
	}
	return name
}

// Shared is a path in the folder of labelled footage and reference results, which lies beside the checkout and is not
// part of it. Without it the test is skipped, or fails when CI is true.
func Shared(tb testing.TB, rel string) string {
	tb.Helper()
	path := filepath.Join(Root(tb), "..", "shared", rel)
	if _, err := os.Stat(path); err != nil {
		if os.Getenv("CI") == "true" {
			tb.Fatalf("CI needs the shared folder: %v", err)
		}
		tb.Skipf("SKIPPED for want of %s", path)
	}
	return path
}

// Long reports whether the long checks were asked for, with scripts/test --long.
func Long() bool { return os.Getenv("MASKTRACK_LONG") == "1" }

// NeedLong skips the test unless the long checks were asked for.
func NeedLong(tb testing.TB) {
	tb.Helper()
	if !Long() {
		tb.Skip("a long test: run scripts/test --long")
	}
}
