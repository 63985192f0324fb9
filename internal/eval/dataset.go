// Package eval scores an engine's masks against labelled clips in the DAVIS layout.
package eval

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Sequence is one labelled clip.
type Sequence struct {
	Name   string
	Frames []string // the paths of its JPEG files, in order
	labels string   // the folder of its annotations
}

// Find lists the named sequences of a folder. With no names it takes those of ImageSets/2017/val.txt, or all if there is
// no such file.
func Find(root string, names []string) ([]Sequence, error) {
	resolution, err := findResolution(root)
	if err != nil {
		return nil, err
	}
	pictures := filepath.Join(root, "JPEGImages", resolution)
	if len(names) == 0 {
		list, err := os.ReadFile(filepath.Join(root, "ImageSets", "2017", "val.txt"))
		if names = strings.Fields(string(list)); errors.Is(err, fs.ErrNotExist) {
			names, err = entries(pictures, fs.DirEntry.IsDir)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s has no sequences", root)
	}
	var sequences []Sequence
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return nil, fmt.Errorf("sequence %q is listed twice", name)
		}
		files, err := entries(filepath.Join(pictures, name), func(e fs.DirEntry) bool { return filepath.Ext(e.Name()) == ".jpg" })
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if len(files) == 0 || name != filepath.Base(name) {
			return nil, fmt.Errorf("%s has no sequence %q with .jpg frames", pictures, name)
		}
		s := Sequence{Name: name, labels: filepath.Join(root, "Annotations", resolution, name)}
		for _, file := range files {
			s.Frames = append(s.Frames, filepath.Join(pictures, name, file))
		}
		sequences = append(sequences, s)
	}
	return sequences, nil
}

// findResolution names the folder under JPEGImages to read: 480p, or else the only one.
func findResolution(root string) (string, error) {
	folders, err := entries(filepath.Join(root, "JPEGImages"), func(e fs.DirEntry) bool { return !e.Type().IsRegular() })
	switch {
	case err != nil:
		return "", fmt.Errorf("%s is not a folder in the DAVIS layout, with JPEGImages and Annotations in it: %w", root, err)
	case slices.Contains(folders, "480p"):
		return "480p", nil
	case len(folders) != 1:
		return "", fmt.Errorf("%s must hold a folder 480p, or one folder of another resolution, and holds %q",
			filepath.Join(root, "JPEGImages"), folders)
	}
	return folders[0], nil
}

// entries lists the names in a folder that are wanted and not hidden, in order.
func entries(dir string, wanted func(fs.DirEntry) bool) (names []string, err error) {
	all, err := os.ReadDir(dir)
	for _, e := range all {
		if wanted(e) && !strings.HasPrefix(e.Name(), ".") {
			names = append(names, e.Name())
		}
	}
	return names, err
}

// annotation is the path of a frame's labels.
func (s Sequence) annotation(frame int) string {
	return filepath.Join(s.labels, strings.TrimSuffix(filepath.Base(s.Frames[frame]), ".jpg")+".png")
}

// scored reports whether a frame counts. DAVIS leaves out the first and the last.
func (s Sequence) scored(frame int) bool { return 0 < frame && frame < len(s.Frames)-1 }
