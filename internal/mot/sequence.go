package mot

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A Sequence is one labelled clip: a folder with gt/gt.txt in it.
type Sequence struct {
	Name     string
	Labels   []Box
	Pictures string  // the folder of its frames, which need not exist
	Rate     float64 // frames a second; 0 if there is no seqinfo.ini to say
}

// Folders lists the sequences' folders: root if it is one, and else those directly in it.
func Folders(root string) (folders []string) {
	isSequence := func(folder string) bool {
		_, err := os.Stat(labelsIn(folder))
		return err == nil
	}
	if isSequence(root) {
		return []string{root}
	}
	entries, _ := os.ReadDir(root) // what cannot be read has none
	for _, e := range entries {
		if folder := filepath.Join(root, e.Name()); isSequence(folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

func labelsIn(folder string) string { return filepath.Join(folder, "gt", "gt.txt") }

// Open reads a sequence's folder.
func Open(folder string) (s Sequence, err error) {
	if folder, err = filepath.Abs(folder); err != nil {
		return s, err
	}
	s = Sequence{Name: filepath.Base(folder), Pictures: filepath.Join(folder, "img1")}
	if s.Labels, err = Read(labelsIn(folder)); err != nil {
		return s, err
	}
	if !slices.ContainsFunc(s.Labels, func(b Box) bool { return !b.Ignored }) {
		return s, fmt.Errorf("%s has no box that counts", labelsIn(folder))
	}
	path := filepath.Join(folder, "seqinfo.ini")
	info, err := readText(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return s, err
	}
	for n, line := range lines(info) {
		key, value, _ := strings.Cut(line, "=")
		switch value = strings.TrimSpace(value); strings.ToLower(strings.TrimSpace(key)) {
		case "imdir":
			s.Pictures = filepath.Join(folder, value)
		case "framerate":
			if s.Rate, err = strconv.ParseFloat(value, 64); err != nil || !(s.Rate > 0) {
				return s, fmt.Errorf("%s line %d: frameRate is %.40q, and must be a number above 0", path, n, value)
			}
		}
	}
	return s, nil
}
