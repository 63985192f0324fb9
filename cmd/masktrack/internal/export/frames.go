package export

import (
	"bufio"
	"image/jpeg"
	"net/url"
	"path/filepath"
	"unicode/utf8"
)

// frames is a folder with a JPEG of each frame: upright, and in the colours that the model saw.
type frames struct {
	folder string
	clip   *Clip
}

// jpegStem is frameName as text, which JSON can hold.
func (c *Clip) jpegStem(n int64) string {
	name := c.frameName(n)
	if !utf8.ValidString(name) {
		return url.PathEscape(name)
	}
	return name
}

func (f *frames) Write(r Result) error {
	img, err := r.Picture.Image(r.Picture.Size())
	if err != nil {
		return err
	}
	return f.clip.put(filepath.Join(f.folder, f.clip.jpegStem(r.Number)+".jpg"), func(out *bufio.Writer) error {
		return jpeg.Encode(out, img, &jpeg.Options{Quality: 95})
	})
}

func (*frames) Finish() error { return nil }
func (*frames) Close()        {}
