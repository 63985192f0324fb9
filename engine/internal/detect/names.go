package detect

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxClasses     = 1 << 14
	maxLabelsBytes = 1 << 20
)

var (
	// dictEntry is an item of a Python dict from numbers to strings, as Ultralytics prints one.
	dictEntry = regexp.MustCompile(`(\d+): (?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")`)
	// numberedLine is a line of a label map.
	numberedLine = regexp.MustCompile(`^(\d+):?\s+(\S.*)()$`)
)

// classNames reads the names of a detector's classes: from NAME.txt beside NAME.onnx, or its metadata, or labels.txt.
func classNames(path, metadata string) ([]string, error) {
	own, common := strings.TrimSuffix(path, filepath.Ext(path))+".txt", filepath.Join(filepath.Dir(path), "labels.txt")
	names, err := readLabels(own)
	if !errors.Is(err, fs.ErrNotExist) {
		return names, err
	}
	if entries := dictEntry.FindAllStringSubmatch(metadata, -1); entries != nil {
		return byNumber(entries)
	}
	if names, err = readLabels(common); errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("it does not name its classes: list them in %q, one on a line", own)
	}
	return names, err
}

// readLabels reads a name from each line. If all begin with a number, that is the class's.
func readLabels(path string) (names []string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxLabelsBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) > maxLabelsBytes:
		return nil, fmt.Errorf("%q has over %d bytes", path, maxLabelsBytes)
	case !utf8.Valid(text) || strings.ContainsRune(string(text), 0):
		return nil, fmt.Errorf("%q is not text in UTF-8", path)
	}
	var entries [][]string
	for _, line := range strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimSpace(line); line != "" {
			names = append(names, line)
		}
		if entry := numberedLine.FindStringSubmatch(line); entry != nil {
			entries = append(entries, entry)
		}
	}
	if len(names) == 0 || len(names) > maxClasses {
		return nil, fmt.Errorf("%q names %d classes, and must name from 1 to %d", path, len(names), maxClasses)
	}
	if len(entries) == len(names) {
		return byNumber(entries)
	}
	return names, nil
}

// byNumber puts each match's name at its number.
func byNumber(entries [][]string) (names []string, err error) {
	for _, entry := range entries {
		class, err := strconv.Atoi(entry[1])
		if err != nil || class >= maxClasses {
			return nil, fmt.Errorf("class %.20s is past the limit of %d classes", entry[1], maxClasses)
		}
		names = append(names, make([]string, max(class+1-len(names), 0))...)
		names[class] = entry[2] + entry[3]
	}
	return names, nil
}
