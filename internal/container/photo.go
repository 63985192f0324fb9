package container

import (
	"bytes"
	"errors"
	"io"

	"github.com/bep/imagemeta"
)

// PhotoFormat names the format of a picture that begins as an MP4 does, or is empty.
func PhotoFormat(start []byte) string {
	if len(start) < 12 || !bytes.HasPrefix(start[4:], []byte("ftyp")) {
		return ""
	}
	return map[string]string{
		"heic": "HEIC", "heix": "HEIC", "heim": "HEIC", "heis": "HEIC", "mif1": "HEIF", "avif": "AVIF", "crx ": "Canon raw",
	}[string(start[8:12])]
}

// Unreadable is the error for a picture that has a PhotoFormat.
func Unreadable(start []byte) error {
	return errors.New("it is a picture in " + PhotoFormat(start) + " format, which cannot be read: convert it to JPEG or PNG")
}

// ExifOrientation is that tag's value in a picture of a format, as package image names it.
// As in a viewer, a picture whose tag cannot be read is taken as it is stored.
func ExifOrientation(r io.ReadSeeker, format string) (value uint16) {
	formats := map[string]imagemeta.ImageFormat{"jpeg": imagemeta.JPEG, "png": imagemeta.PNG, "tiff": imagemeta.TIFF, "webp": imagemeta.WebP}
	_, _ = imagemeta.Decode(imagemeta.Options{
		R: r, ImageFormat: formats[format], Sources: imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Namespace == "IFD0" && tag.Tag == "Orientation" },
		HandleTag: func(tag imagemeta.TagInfo) error {
			value, _ = tag.Value.(uint16)
			return imagemeta.ErrStopWalking
		},
	})
	return value
}

var exifOrientations = map[uint16]string{
	2: "flip-rotate-0", 3: "rotate-180", 4: "flip-rotate-180", 5: "flip-rotate-90", 6: "rotate-90", 7: "flip-rotate-270", 8: "rotate-270",
}
