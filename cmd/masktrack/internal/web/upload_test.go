package web

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/png"
	"mime/multipart"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"masktrack/engine/mask"
	"masktrack/internal/cliptest"
)

func (r *rig) upload(status int, text, path, field string, file []byte) answer {
	r.t.Helper()
	var body strings.Builder
	form := multipart.NewWriter(&body)
	_ = form.WriteField("note", "ignored")
	part, _ := form.CreateFormFile(field, "photo")
	_, _ = part.Write(file)
	_ = form.Close()
	return r.expect(status, text, "POST "+path, body.String(), "Content-Type", form.FormDataContentType())
}

func blackPNG(width, height int) []byte {
	var data bytes.Buffer
	_ = png.Encode(&data, image.NewGray(image.Rect(0, 0, width, height)))
	return data.Bytes()
}

func TestUpload(t *testing.T) {
	r := start(t, Options{}, newFake("w"))
	r.upload(200, "{}", "/upload_rle", "image", blackPNG(4, 3))
	r.with(func() { r.masks = []*mask.Mask{block(1, 1, 2, 2), block(0, 0, 3, 2)} })
	r.upload(200, `{"mask_0":{"size":[3,4],"counts":[4,1,7]},"mask_1":{"size":[3,4],"counts":[0,2,1,2,1,2,4]}}`, "/upload_rle", "image", blackPNG(4, 3))

	drawn, err := png.Decode(strings.NewReader(r.upload(200, "PNG", "/upload", "image", blackPNG(4, 3)).body))
	check(t, err)
	for at, want := range map[image.Point][3]int{{0, 0}: tint(0), {1, 1}: tint(1), {3, 2}: {}} { // the small mask is on top
		red, green, blue, _ := drawn.At(at.X, at.Y).RGBA()
		for c, got := range []uint32{red >> 8, green >> 8, blue >> 8} {
			if off := float64(got) - 0.35*float64(want[c]); off < -0.5 || off > 0.5 {
				t.Errorf("%v is %v, want 35%% of %v", at, drawn.At(at.X, at.Y), want)
			}
		}
	}

	turned, err := os.ReadFile(cliptest.Photo(t, filepath.Join(t.TempDir(), "turned.jpg"), 6))
	check(t, err)
	r.upload(200, "mask_0", "/upload_rle", "image", turned)
	if got, stored := peek(r.fake, func() image.Point { return r.uploaded }), cliptest.Frame(0).Rect.Size(); got != image.Pt(stored.Y, stored.X) {
		t.Errorf("a picture stored on its side at %v is seen at %v", stored, got)
	}
}

func TestUploadRefusals(t *testing.T) {
	r := start(t, Options{}, newFake("w"))
	small := blackPNG(4, 3)
	huge := bytes.Clone(small) // only its header says so
	binary.BigEndian.PutUint32(huge[16:], 6000)
	binary.BigEndian.PutUint32(huge[20:], 6000)
	binary.BigEndian.PutUint32(huge[29:], crc32.ChecksumIEEE(huge[12:29]))
	r.expect(400, "multipart", "POST /upload", string(small))
	r.upload(400, `named \"image\"`, "/upload", "file", small)
	r.upload(400, "not a JPEG", "/upload", "image", nil)
	r.upload(400, "cannot be decoded", "/upload", "image", small[:45])
	r.upload(413, "6000x6000 is more than the limit", "/upload", "image", huge)
}

func TestUploadsWaitUpToALimit(t *testing.T) {
	f := newFake("w")
	f.hold = make(chan struct{})
	r := start(t, Options{}, f)
	var wg sync.WaitGroup
	statuses := make(chan int, maxUploads+1)
	for range maxUploads + 1 {
		wg.Go(func() {
			const boundary = "--b\r\nContent-Disposition: form-data; name=image\r\n\r\n"
			statuses <- r.do("POST /upload_rle", boundary+string(blackPNG(4, 3))+"\r\n--b--", "Content-Type", "multipart/form-data; boundary=b").status
		})
	}
	if first := <-statuses; first != 429 {
		t.Errorf("the first answer is %d", first)
	}
	await(t, "the model to be given its share", func() bool { return peek(f, func() int { return f.held }) == uploadsAtOnce })
	close(f.hold)
	wg.Wait()
	for range maxUploads {
		if status := <-statuses; status != 200 {
			t.Errorf("one that waited got %d", status)
		}
	}
}
