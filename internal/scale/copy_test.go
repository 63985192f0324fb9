package scale

import (
	"bytes"
	"testing"
)

func TestACopyTakesInterleavedPlanesOnceAndReusesItsStore(t *testing.T) {
	pix := []byte("YYYYyyyyUVuv")
	store := make([]byte, 0, 16)
	copied, used := NV12(pix, 4, 2).Copy(store)
	clear(pix)
	var got [][]byte
	for _, c := range copied.Components {
		got = append(got, c.Pix)
	}
	if want := "YYYYyyyyUVuv UVuv Vuv"; string(bytes.Join(got, []byte(" "))) != want || len(used) != 12 || &used[0] != &store[:1][0] {
		t.Errorf("got %q in %d bytes, want %q in the store", got, len(used), want)
	}
}
