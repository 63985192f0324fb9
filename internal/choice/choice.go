// Package choice picks objects by name, class or id, for maskoverlay and maskmatte.
package choice

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"masktrack/engine/mask"
)

// A List is the items that an object may match.
type List []item

type item struct {
	field string // "name", "class" or "id"; empty for a name or a class
	value string
}

// Parse reads items that are separated by commas, and quoted as in CSV. Each is a name or a class, or else says which
// field it means: name:door, class:person, id:3.
func Parse(text string) (List, error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.TrimLeadingSpace, reader.FieldsPerRecord = true, -1
	lines, err := reader.ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%w; put an item that has a comma or a quote in double quotes, and double its own", err)
	}
	var list List
	for _, word := range slices.Concat(lines...) {
		it := item{value: plain(word)}
		if field, value, ok := strings.Cut(word, ":"); ok && (field == "name" || field == "class" || field == "id") {
			it = item{field, plain(value)}
		}
		if it.field == "id" {
			id, err := strconv.Atoi(it.value)
			if err != nil || id < 1 {
				return nil, fmt.Errorf("%.80q: an id is a whole number from 1 up", word)
			}
			it.value = strconv.Itoa(id)
		}
		if it.value != "" {
			list = append(list, it)
		} else if it.field != "" {
			return nil, fmt.Errorf("%q has nothing after its colon", word)
		}
	}
	return list, nil
}

// plain removes the differences between two texts that cannot be seen.
func plain(text string) string { return norm.NFC.String(strings.TrimSpace(text)) }

func (it item) matches(o mask.Object) bool {
	if it.field == "id" {
		return it.value == strconv.Itoa(o.ID)
	}
	return it.field != "class" && it.value == plain(o.Name) || it.field != "name" && it.value == plain(o.Class)
}

// Has reports whether any item matches o.
func (l List) Has(o mask.Object) bool {
	return slices.ContainsFunc(l, func(it item) bool { return it.matches(o) })
}

// Unmatched returns the items that match none of objects.
func (l List) Unmatched(objects []mask.Object) List {
	return slices.DeleteFunc(slices.Clone(l), func(it item) bool { return slices.ContainsFunc(objects, it.matches) })
}

// String lists the items for a message.
func (l List) String() string {
	words := make([]string, len(l))
	for i, it := range l {
		if words[i] = it.value; it.field != "" {
			words[i] = it.field + ":" + it.value
		}
		words[i] = strconv.Quote(words[i])
	}
	return strings.Join(words, ", ")
}
