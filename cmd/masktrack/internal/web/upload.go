package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"math"
	"net/http"
	"slices"

	"golang.org/x/sync/semaphore"

	"masktrack/cmd/masktrack/internal/photo"
	"masktrack/engine/mask"
)

const (
	maxUpload       = 32 << 20 // bytes in one
	maxUploadPixels = 1 << 25  // in one, and in all that are decoded at a time; 8K video has fewer
	maxUploads      = 64       // that wait, or are being answered
	uploadBytes     = 256 << 20
	uploadsAtOnce   = 4 // that the model works on
)

// uploads are the routes of the segment-everything server in torchao's SAM 2 example.
type uploads struct {
	worker        Worker
	bytes, pixels *semaphore.Weighted
}

func newUploads(worker Worker) *uploads {
	return &uploads{worker, semaphore.NewWeighted(uploadBytes), semaphore.NewWeighted(maxUploadPixels)}
}

func (u *uploads) answer(reply func(http.ResponseWriter, *image.RGBA, []*mask.Mask) error) route {
	return func(w http.ResponseWriter, r *http.Request) error {
		if r.ContentLength > maxUpload {
			return unreadable(&http.MaxBytesError{Limit: maxUpload})
		}
		room := weight(r, uploadBytes/maxUploads, maxUpload)
		if !u.bytes.TryAcquire(room) {
			return refuse(http.StatusTooManyRequests, "the limit of %d uploads, or %d MiB of them, are waiting", maxUploads, uploadBytes>>20)
		}
		defer u.bytes.Release(room)
		r.Body = http.MaxBytesReader(w, r.Body, maxUpload)
		data, err := readUpload(r)
		if err != nil {
			return err
		}
		pixels, err := photo.Measure(data, maxUploadPixels)
		if err != nil {
			return badPicture(err)
		}
		share := int64(max(pixels, maxUploadPixels/uploadsAtOnce))
		if err := u.pixels.Acquire(r.Context(), share); err != nil {
			return err
		}
		defer u.pixels.Release(share)
		picture, err := photo.Decode(data, maxUploadPixels)
		if err != nil {
			return badPicture(err)
		}
		masks, err := u.worker.Everything(r.Context(), picture)
		if err != nil {
			return err
		}
		return reply(w, picture, masks)
	}
}

// readUpload keeps the file in memory, where Request.FormFile might write it to disk. It reads the body to its end, since
// only then does the request's context notice a client that leaves.
func readUpload(r *http.Request) ([]byte, error) {
	missing := refuse(http.StatusBadRequest, `the body must be a multipart form with a file named "image", as from curl -F image=@photo.jpg`)
	form, err := r.MultipartReader()
	if err != nil {
		return nil, missing
	}
	for {
		part, err := form.NextPart()
		if errors.Is(err, io.EOF) {
			return nil, missing
		}
		if err != nil {
			return nil, unreadable(err)
		}
		if part.FormName() != "image" {
			continue
		}
		data, err := io.ReadAll(part)
		if err == nil {
			_, err = io.Copy(io.Discard, r.Body)
		}
		if err != nil {
			return nil, unreadable(err)
		}
		return data, nil
	}
}

func badPicture(err error) error {
	switch {
	case errors.Is(err, photo.ErrTooLarge):
		return refuse(http.StatusRequestEntityTooLarge, "the picture is too large: %v", err)
	case errors.Is(err, image.ErrFormat):
		return refuse(http.StatusBadRequest, "the file is not a JPEG, PNG, WebP, BMP or TIFF picture")
	}
	return refuse(http.StatusBadRequest, "the picture cannot be decoded: %v", err)
}

// sendRLE writes the object by hand, as a map would put mask_10 before mask_2.
func sendRLE(w http.ResponseWriter, picture *image.RGBA, masks []*mask.Mask) error {
	size := picture.Rect.Size()
	body := []byte{'{'}
	for i, m := range masks {
		if i > 0 {
			body = append(body, ',')
		}
		counts, _ := json.Marshal(m.RLE(size.X, size.Y).Counts)
		body = fmt.Appendf(body, `"mask_%d":{"size":[%d,%d],"counts":%s}`, i, size.Y, size.X, counts)
	}
	send(w, http.StatusOK, "application/json", append(body, '}'))
	return nil
}

// sendPNG lays the masks down largest first, and blends what is then on top with the picture.
func sendPNG(w http.ResponseWriter, picture *image.RGBA, masks []*mask.Mask) error {
	const opacity = 35 // per cent
	slices.SortStableFunc(masks, func(a, b *mask.Mask) int { return cmp.Compare(b.Area, a.Area) })
	covered := make([]bool, len(picture.Pix)/4)
	for n, m := range slices.Backward(masks) {
		tint := tint(n)
		for i, on := range m.Pix {
			at := picture.PixOffset(m.Box.Min.X+i%m.Box.Dx(), m.Box.Min.Y+i/m.Box.Dx())
			if on == 0 || covered[at/4] {
				continue
			}
			covered[at/4] = true
			for c, value := range tint {
				picture.Pix[at+c] = byte((int(picture.Pix[at+c])*(100-opacity) + value*opacity + 50) / 100)
			}
		}
	}
	var body bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&body, picture); err != nil {
		return err
	}
	send(w, http.StatusOK, "image/png", body.Bytes())
	return nil
}

// tint steps round the colour wheel by the golden angle.
func tint(n int) (rgb [3]int) {
	for c := range rgb {
		rgb[c] = int(127.5 * (1 + math.Cos(2*math.Pi*(float64(n)*0.381966-float64(c)/3))))
	}
	return rgb
}
