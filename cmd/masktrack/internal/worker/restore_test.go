package worker

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"masktrack/cmd/masktrack/internal/site"
	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
)

func TestTheReleasedDataFolderOpensWhole(t *testing.T) {
	dir := t.TempDir()
	must(t, exec.Command("tar", "-C", dir, "-xzf", filepath.Join(enginetest.Shared(t, "cases"), "serve-format-1.tar.gz")).Run())
	s, err := site.Open(t.Context(), site.Options{Data: filepath.Join(dir, "serve-data"), Log: quiet})
	must(t, err)
	defer s.Close()
	cameras, ended := make(chan string, 3), make(chan error)
	ctx, stop := context.WithCancel(t.Context())
	go func() {
		ended <- s.Work(ctx, site.Worker{}, func(ctx context.Context, h *site.Handle) { // which connects to nothing
			line := h.Camera().Name
			for _, c := range h.Saved().Commands(line, image.Point{}) {
				if c.Restored && c.Mask != nil && c.Validate() == nil {
					line += fmt.Sprint(" ", c.ID, ":", c.Name)
				}
			}
			cameras <- line
			<-ctx.Done()
		})
	}()
	got := slices.Sorted(slices.Values([]string{<-cameras, <-cameras, <-cameras}))
	if want := []string{"bird 1:cockatoo", "locked 1:lamp post", "street"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	stop()
	must(t, <-ended)
}

func TestAnObjectsOldPlaceStaysHiddenUntilItIsFound(t *testing.T) {
	place := image.Rect(8, 4, 16, 12)
	m := mask.New(place, bytes.Repeat([]byte{1}, 64))
	saved := site.Saved{Objects: []site.Object{{ID: 1, Mask: new(m.RLE(32, 24))}, {ID: 2, Mask: new(m.RLE(32, 24)), Followed: true}}}
	r := restoration{saved: saved}
	for i, c := range []struct {
		mask *mask.Mask
		want []mask.Unsure
	}{{nil, []mask.Unsure{{Cause: mask.Lost, Box: image.Rect(16, 8, 32, 24), ID: 1}}}, {m, nil}, {nil, nil}} {
		result := mask.Frame{Width: 64, Height: 48, State: mask.Tracked, Watched: true, Objects: []mask.Object{{ID: 1, Mask: c.mask}, {ID: 2}}}
		if r.see(&result); !slices.Equal(result.Unsure, c.want) {
			t.Errorf("frame %d is unsure of %v", i, result.Unsure)
		}
	}
}
