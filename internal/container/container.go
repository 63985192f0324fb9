// Package container reads what a video file says about itself, where GStreamer does not tell or gets it wrong.
package container

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"
)

// Facts are what a file states, and what can be seen of its state without decoding it.
type Facts struct {
	Missing     int64  // bytes that it states and lacks. GStreamer ends such a file as it ends a whole one
	BlankTail   bool   // it ends in zeros, as one does whose last blocks were never written.
	Orientation string // of an MP4's video or a JPEG, as GStreamer's image-orientation tag
	Palette     []byte // of an AVI in 8 bits: 256 colours, each blue, green, red and a spare byte

	// These are known of an MP4 or MOV whose index is in one piece.
	Duration   time.Duration
	DurationAt [2]int64 // the bytes that hold it, from and to
	Unedited   bool     // its video has no edit list, so every frame in it is to be shown
}

// Inspect fails for what cannot be a video. A pipe has no Facts, since to read them would take them from the decoder.
func Inspect(path string) (f Facts, err error) {
	defer func() {
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = cause.Err
		}
	}()
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return f, err
	case info.IsDir():
		return f, errors.New("it is a folder")
	case !info.Mode().IsRegular():
		return f, nil
	case info.Size() == 0:
		return f, errors.New("the file is empty")
	}
	file, err := os.Open(path)
	if err != nil {
		return f, err
	}
	defer file.Close()
	var stated int64
	var indexed bool // which tells more than its last bytes
	switch head := header(file, 0); {
	case PhotoFormat(head[:]) != "":
		return f, Unreadable(head[:])
	case string(head[:4]) == "\x1a\x45\xdf\xa3":
		stated = matroskaSize(file)
	case string(head[:3]) == "\xff\xd8\xff":
		f.Orientation = exifOrientations[ExifOrientation(file, "jpeg")]
		return f, nil // cameras pad these with zeros
	case string(head[:4]) == "RIFF":
		stated = aviSize(file)
		indexed, f.Palette = aviChunk(file, 0, "idx1") != 0 && stated == 8+riffLength(file, 0), aviPalette(file)
	case slices.Contains([]string{"ftyp", "moov", "wide", "mdat"}, string(head[4:8])):
		stated = f.readMP4(file)
		indexed = f.Duration > 0
	default:
		stated = transportSize(file, info.Size())
	}
	f.Missing, f.BlankTail = max(0, stated-info.Size()), !indexed && endsInZeros(file, info.Size())
	return f, nil
}

// header is zero where it lies past the end.
func header(r io.ReaderAt, at int64) (head [16]byte) {
	_, _ = r.ReadAt(head[:], at)
	return head
}

func endsInZeros(r io.ReaderAt, size int64) bool {
	var tail [512]byte // a disk's sector
	_, err := r.ReadAt(tail[:], size-int64(len(tail)))
	return err == nil && tail == [len(tail)]byte{}
}
