package meta

import (
	"strconv"
	"strings"
	"testing"

	"masktrack/engine/mask"
)

func TestLabelsAreBounded(t *testing.T) {
	var table labelTable
	want := func(name, label string) {
		t.Helper()
		if got := table.of(mask.Object{Name: name}).String(); got != label {
			t.Fatalf("the label of %.20q is %.20q, want %q", name, got, label)
		}
	}
	want(strings.Repeat("x", maxLabelSize+1), plainLabel)
	for i := range maxLabels {
		want(strconv.Itoa(i), strconv.Itoa(i))
	}
	want("one too many", plainLabel)
	want("7", "7")
}
