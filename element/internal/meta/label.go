package meta

import (
	"cmp"
	"sync"

	"masktrack/element/internal/gstc"
	"masktrack/engine/mask"
)

// A label is a quark, which is never freed, and a rig may go through new names for months.
const (
	maxLabels    = 10_000
	maxLabelSize = 256 // bytes
	plainLabel   = "object"
)

var labels labelTable

type labelTable struct {
	mu     sync.Mutex
	quarks map[string]gstc.Quark
}

// of returns an object's class, or else its name. Past the limits it is plainLabel.
func (t *labelTable) of(o mask.Object) gstc.Quark {
	text := cmp.Or(o.Class, o.Name, plainLabel)
	t.mu.Lock()
	defer t.mu.Unlock()
	if quark, ok := t.quarks[text]; ok {
		return quark
	}
	if len(t.quarks) >= maxLabels || len(text) > maxLabelSize {
		return gstc.NewQuark(plainLabel)
	}
	if t.quarks == nil {
		t.quarks = map[string]gstc.Quark{}
	}
	t.quarks[text] = gstc.NewQuark(text)
	return t.quarks[text]
}
