// Package footage reads video files, folders of frames, still pictures and cameras as numbered frames, each the
// way up that a player shows it.
package footage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/maruel/natural"

	"masktrack/cmd/masktrack/internal/media"
	"masktrack/internal/address"
	"masktrack/internal/container"
)

// A Kind is a sort of Input.
type Kind int

// The kinds.
const (
	Video Kind = iota
	Folder
	Still
	Live
)

// An Input is something to track.
type Input struct {
	Kind  Kind
	Label string   // how to speak of it: the path as given, or an address with nothing secret in it
	Stem  string   // a file name for it, with no extension
	Path  string   // absolute; empty for Live
	Files []string // all that it is read from, in order

	Missing int64 // bytes that a Video's container states, and its file lacks

	// Away, if set, is told why a camera that is being read has no video, when that is news.
	Away func(why string)

	paged   bool // it is a TIFF whose pages are the frames of a Video
	address address.Address
}

// A Reel gives an Input's frames.
type Reel interface {
	// Frame lends frame n until the next call. Past the end it returns io.EOF.
	Frame(ctx context.Context, n int64) (*media.Frame, error)
	// Position says how far through the input the frame last lent is, from 0 to 1. It is 0 if that is not known.
	Position() float64
	// Len is the number of frames, once Frame has returned io.EOF.
	Len() int64
	Close()
}

// Find says what a path or an address is. The Input has its Label even with an error.
func Find(text string) (Input, error) {
	in := Input{Label: text}
	a, err := address.Parse(text)
	switch {
	case err != nil && text != "":
		scheme := text[:strings.IndexAny(text+":", ":/")]
		return Input{Kind: Live, Label: scheme + "://…"}, err
	case err != nil:
		return in, err
	case a.Kind() != address.File:
		return findCamera(a), nil
	}
	text = a.Location()
	info, err := os.Stat(text)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return in, pathError.Err
	}
	if in.Path, err = filepath.Abs(text); err != nil {
		return in, err
	}
	in.Stem = filepath.Base(in.Path)
	switch {
	case info.IsDir():
		in.Kind = Folder
		in.Files, err = listFrames(in.Path)
		return in, err
	case !info.Mode().IsRegular():
		return in, errors.New("it is neither a file nor a folder")
	case info.Size() == 0:
		return in, errors.New("the file is empty")
	case isPicture(text):
		if in.Kind = Still; countPages(in.Path) > 1 {
			in.Kind, in.paged = Video, true
		}
	default:
		facts, err := container.Inspect(in.Path)
		if in.Missing = facts.Missing; err != nil {
			return in, err
		}
	}
	in.Stem, in.Files = Stem(in.Path), []string{in.Path}
	return in, nil
}

// Paged reports whether a Video is the pages of a TIFF.
func (in Input) Paged() bool { return in.paged }

// Stem is a file's name without its folder and extension.
func Stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// listFrames returns a folder's pictures, with 2.jpg before 10.jpg.
func listFrames(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var files []string
	stems := map[string]string{}
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || strings.HasPrefix(name, ".") || !isPicture(name) {
			continue
		}
		if other, ok := stems[Stem(name)]; ok {
			return nil, fmt.Errorf("%s and %s would both be one frame: move one of them away", other, name)
		}
		stems[Stem(name)] = name
		files = append(files, filepath.Join(folder, name))
	}
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return isUnreadablePicture(e.Name()) }); len(files) == 0 && i >= 0 {
		return nil, fmt.Errorf("its pictures are in %s format, which cannot be read: convert them to JPEG or PNG", strings.ToUpper(filepath.Ext(entries[i].Name())[1:]))
	} else if len(files) == 0 {
		return nil, errors.New("the folder has no pictures to take as frames: to track videos in it, name them, as with FOLDER/*.mp4")
	}
	slices.SortStableFunc(files, func(a, b string) int { return natural.Compare(Stem(a), Stem(b)) })
	return files, nil
}

// CheckOnlyFrames refuses a Folder that has videos or pictures besides its frames, for a caller that must leave nothing out.
func (in Input) CheckOnlyFrames() error {
	videos := strings.Fields(".mp4 .m4v .mov .mkv .webm .avi .ts .mts .m2ts .mpg .mpeg .wmv .flv .3gp")
	entries, err := os.ReadDir(in.Path)
	for _, entry := range entries {
		if name := entry.Name(); name[0] != '.' && (isUnreadablePicture(name) || slices.Contains(videos, strings.ToLower(filepath.Ext(name)))) {
			return fmt.Errorf("a folder is the frames of one video, and %q is not one: name the files, as with FOLDER/*", name)
		}
	}
	return err
}

// Open starts reading. A video can go back to earlier frames only if it has memory for that, in bytes. A live input
// never can.
func (in Input) Open(memory int) (Reel, error) {
	switch {
	case in.paged:
		return openPages(in.Path)
	case in.Kind == Video:
		return openVideo(in, memory)
	case in.Kind == Live:
		return openCamera(in)
	}
	return openFiles(in.Files), nil
}
