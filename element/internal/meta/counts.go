package meta

import (
	"slices"
	"strconv"

	"masktrack/element/internal/gstc"
	"masktrack/engine/mask"
)

func zoneField(i int) string { return "zone-" + strconv.Itoa(i) }
func lineField(i int) string { return "line-" + strconv.Itoa(i) }

// AddCounts adds to the counts that a writable buffer's meta has, and leaves the rest of it alone. A zone or a line
// replaces an earlier one of its name.
func AddCounts(b gstc.Buffer, has, more mask.Counts) error {
	s, ok := b.Meta(Name)
	if !ok {
		return ErrAbsent
	}
	all := mask.Counts{
		Zones: merged(has.Zones, more.Zones, func(z mask.Zone) string { return z.Name }),
		Lines: merged(has.Lines, more.Lines, func(l mask.Line) string { return l.Name }),
	}
	writeCounts(s, all)
	return all.CheckCounts()
}

func merged[T any](has, more []T, name func(T) string) []T {
	return append(slices.DeleteFunc(slices.Clone(has), func(old T) bool {
		return slices.ContainsFunc(more, func(later T) bool { return name(later) == name(old) })
	}), more...)
}

func writeCounts(s gstc.Structure, c mask.Counts) {
	if len(c.Zones) > 0 {
		s.SetInt("zones", len(c.Zones))
	}
	for i, z := range c.Zones {
		s.SetStructure(zoneField(i), gstc.Record{Name: "zone", Value: z}.Structure())
	}
	if len(c.Lines) > 0 {
		s.SetInt("lines", len(c.Lines))
	}
	for i, l := range c.Lines {
		s.SetStructure(lineField(i), gstc.Record{Name: "line", Value: l}.Structure())
	}
}

// readCounts leaves a shape that is missing or damaged without its points, which CheckCounts then refuses.
func readCounts(s gstc.Structure) (c mask.Counts, err error) {
	c.Zones = readShapes[mask.Zone](s, "zones", zoneField)
	c.Lines = readShapes[mask.Line](s, "lines", lineField)
	return c, c.CheckCounts()
}

func readShapes[T any](parent gstc.Structure, count string, field func(int) string) (shapes []T) {
	for i := range min(parent.Int(count), mask.MaxShapes+1) {
		var shape T
		if s, ok := parent.Structure(field(i)); ok && !s.Fill(&shape) {
			shape = *new(T)
		}
		shapes = append(shapes, shape)
	}
	return shapes
}
