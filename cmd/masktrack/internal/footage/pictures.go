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
	"masktrack/internal/levels"
)

// maxPixels is the largest picture, which is also the largest whose masks can be read back.
const maxPixels = 1 << 27

func isPicture(name string) bool {
	return slices.Contains([]string{".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff"}, strings.ToLower(filepath.Ext(name)))
}

func isUnreadablePicture(name string) bool {
	return slices.Contains([]string{".heic", ".heif", ".avif"}, strings.ToLower(filepath.Ext(name)))
}

// pictures is the Reel of a folder, of one picture, or of a TIFF's pages.
type pictures struct {
	count   int
	name    func(n int64) string
	read    func(n int64) (photo.Photo, error)
	advice  string   // for pictures of different sizes
	file    *os.File // of the pages
	stretch levels.Stretch
	size    image.Point // of the first that was read
	last    int64
	slot
}

func openFiles(files []string) *pictures {
	return &pictures{
		count: len(files), advice: "to take pictures one by one, name them, as with FOLDER/*.jpg",
		name: func(n int64) string { return filepath.Base(files[n]) },
		read: func(n int64) (photo.Photo, error) {
			data, err := os.ReadFile(files[n])
			if err != nil {
				return photo.Photo{}, err
			}
			return photo.Read(data, maxPixels)
		},
	}
}

func countPages(path string) int {
	file, err := os.Open(path)
	if err != nil {
		return 0 // reading it will say why
	}
	defer file.Close()
	return len(photo.Pages(file))
}

func openPages(path string) (Reel, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	pages := photo.Pages(file)
	return &pictures{
		count: len(pages), file: file, advice: "save the pages as files of their own",
		name: func(n int64) string { return fmt.Sprint("page ", n+1) },
		read: func(n int64) (photo.Photo, error) { return pages[n].Read(maxPixels) },
	}, nil
}

func (p *pictures) Frame(ctx context.Context, n int64) (*media.Frame, error) {
	if n >= p.Len() {
		return nil, io.EOF
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	stored, err := p.read(n)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.name(n), err)
	}
	img := stored.Shown(&p.stretch, n)
	size := img.Rect.Size()
	if p.size != (image.Point{}) && size != p.size {
		return nil, fmt.Errorf("%s is %dx%d, but other frames are %dx%d: %s", p.name(n), size.X, size.Y, p.size.X, p.size.Y, p.advice)
	}
	p.size, p.last = size, n
	p.empty()
	return p.hold(media.FromImage(img))
}

func (p *pictures) Position() float64 { return float64(p.last+1) / float64(p.count) }

func (p *pictures) Len() int64 { return int64(p.count) }

func (p *pictures) Close() {
	p.empty()
	if p.file != nil {
		_ = p.file.Close() // it was only read
	}
}
