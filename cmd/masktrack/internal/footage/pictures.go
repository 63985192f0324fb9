package footage

import (
	"context"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"masktrack/cmd/masktrack/internal/media"
	"masktrack/cmd/masktrack/internal/photo"
)

// maxPixels is the largest picture, which is also the largest whose masks can be read back.
const maxPixels = 1 << 27

func isPicture(name string) bool {
	return slices.Contains([]string{".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff"}, strings.ToLower(filepath.Ext(name)))
}

// pictures is the Reel of a folder, or of one picture.
type pictures struct {
	files []string
	size  image.Point // of the first that was read
	last  int64
	slot
}

func (p *pictures) Frame(ctx context.Context, n int64) (*media.Frame, error) {
	if n >= int64(len(p.files)) {
		return nil, io.EOF
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	img, err := readPicture(p.files[n])
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Base(p.files[n]), err)
	}
	size := img.Rect.Size()
	if p.size != (image.Point{}) && size != p.size {
		return nil, fmt.Errorf("%s is %dx%d, but other frames are %dx%d: to take pictures one by one, name them, as with FOLDER/*.jpg",
			filepath.Base(p.files[n]), size.X, size.Y, p.size.X, p.size.Y)
	}
	p.size, p.last = size, n
	p.empty()
	return p.hold(media.FromImage(img))
}

func (p *pictures) Position() float64 { return float64(p.last+1) / float64(len(p.files)) }

func (p *pictures) Len() int64 { return int64(len(p.files)) }

func (p *pictures) Close() { p.empty() }

func readPicture(path string) (*image.RGBA, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return photo.Decode(data, maxPixels)
}
