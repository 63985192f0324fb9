package element

import (
	"errors"
	"image"
	"reflect"
	"testing"

	"masktrack/element/internal/gsttest"
	"masktrack/element/internal/meta"
	"masktrack/engine/mask"
)

func TestReadMetaGivesAResultThatOutlivesTheBuffer(t *testing.T) {
	want := mask.Frame{
		Camera: "door", Number: 7, PTS: mask.NoPTS, Width: 8, Height: 6, State: mask.Held, TrackedFrame: 5,
		Objects: []mask.Object{
			{ID: 1, Name: "hidden"},
			{ID: 2, Name: "dog", Score: 0.5, Quality: 0.25, Mask: mask.New(image.Rect(2, 1, 4, 3), []byte{1, 0, 1, 1})},
		},
	}
	b := gsttest.NewBuffer(t, []byte{0})
	meta.Write(b.Buffer, want, meta.All)
	got, err := ReadMeta(b.Pointer())
	if err != nil {
		t.Fatal(err)
	}
	lent, err := meta.Read(b.Buffer)
	if err != nil {
		t.Fatal(err)
	}
	clear(lent.Objects[1].Mask.Pix) // as the next user of that memory might
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %s, want %s", got.AppendJSON(nil), want.AppendJSON(nil))
	}
}

func TestReadMetaSaysWhenThereIsNone(t *testing.T) {
	if _, err := ReadMeta(gsttest.NewBuffer(t, []byte{0}).Pointer()); !errors.Is(err, ErrNoMeta) {
		t.Errorf("a plain buffer gives %v", err)
	}
	if _, err := ReadMeta(nil); !errors.Is(err, ErrNoMeta) {
		t.Errorf("no buffer gives %v", err)
	}
}
