package footage

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/draw"
	_ "image/jpeg" // registers its decoder, as do the others
	_ "image/png"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bep/imagemeta"
	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"

	"masktrack/internal/media"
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

// readPicture decodes a picture as a viewer shows it: upright, and on white where it is transparent.
func readPicture(path string) (*image.RGBA, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	if config.Width*config.Height > maxPixels {
		return nil, fmt.Errorf("%dx%d is more than the limit of %d pixels", config.Width, config.Height, maxPixels)
	}
	stored, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	img := image.NewRGBA(image.Rectangle{Max: stored.Bounds().Size()})
	draw.Draw(img, img.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(img, img.Rect, stored, stored.Bounds().Min, draw.Over)
	return turn(img, orientation(data, format)), nil
}

// orientation is the EXIF tag's value. As in a viewer, a picture whose tag cannot be read is taken as it is stored.
func orientation(data []byte, format string) (value uint16) {
	formats := map[string]imagemeta.ImageFormat{"jpeg": imagemeta.JPEG, "png": imagemeta.PNG, "tiff": imagemeta.TIFF, "webp": imagemeta.WebP}
	_, _ = imagemeta.Decode(imagemeta.Options{
		R: bytes.NewReader(data), ImageFormat: formats[format], Sources: imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Namespace == "IFD0" && tag.Tag == "Orientation" },
		HandleTag: func(tag imagemeta.TagInfo) error {
			value, _ = tag.Value.(uint16)
			return imagemeta.ErrStopWalking
		},
	})
	return value
}

// turn sets upright a picture that is stored in one of EXIF's eight orientations.
func turn(stored *image.RGBA, orientation uint16) *image.RGBA {
	if orientation < 2 || orientation > 8 {
		return stored
	}
	size := stored.Rect.Size()
	first, across, down := 0, 4, stored.Stride // where the upright picture starts in the stored bytes, and its steps
	if slices.Contains([]uint16{2, 3, 7, 8}, orientation) {
		first, across = first+(size.X-1)*across, -across
	}
	if slices.Contains([]uint16{3, 4, 6, 7}, orientation) {
		first, down = first+(size.Y-1)*down, -down
	}
	if orientation >= 5 {
		size, across, down = image.Pt(size.Y, size.X), down, across
	}
	img := image.NewRGBA(image.Rectangle{Max: size})
	for y := range size.Y {
		for x := range size.X {
			copy(img.Pix[y*img.Stride+4*x:][:4], stored.Pix[first+x*across+y*down:])
		}
	}
	return img
}
