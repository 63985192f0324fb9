package graph

import "slices"

// This file holds the operations that move elements without changing them.

// Reshape gives v a new shape. One dimension may be Any: it is worked out now if it can be, else at run time.
func (v *Value) Reshape(shape ...int) *Value {
	shape = slices.Clone(shape)
	if have := Elements(v.Shape); have > 0 {
		if i := slices.Index(shape, Any); i >= 0 {
			shape[i] = have / -Elements(shape)
		}
		require(Elements(shape) == have, "cannot reshape %v to %v", v.Shape, shape)
	}
	if slices.Equal(shape, v.Shape) {
		return v
	}
	return v.apply("Reshape", nil, shape, v.graph.list(shape...))
}

// Transpose reorders the axes.
func (v *Value) Transpose(axes ...int) *Value {
	shape := make([]int, len(axes))
	for i, a := range axes {
		shape[i] = v.Shape[a]
	}
	return v.apply("Transpose", Attrs{"perm": axes}, shape)
}

// Gather picks along an axis, which the axes of indices replace.
func (v *Value) Gather(axis int, indices *Value) *Value {
	shape := slices.Concat(v.Shape[:axis], indices.Shape, v.Shape[axis+1:])
	return v.apply("Gather", Attrs{"axis": axis}, shape, indices)
}

// Scatter replaces the rows of v that rows [n, 1] names by updates [n, ...]. When the result is an output that is
// bound to v's own memory, the other rows are not copied.
func (v *Value) Scatter(rows, updates *Value) *Value {
	require(slices.Equal(v.Shape[1:], updates.Shape[1:]), "cannot scatter %v into %v", updates.Shape, v.Shape)
	return v.apply("ScatterND", nil, v.Shape, rows, updates)
}

// Slice keeps the elements from start up to end along an axis.
func (v *Value) Slice(axis, start, end int) *Value {
	g := v.graph
	return v.apply("Slice", nil, v.with(axis, end-start), g.list(start), g.list(end), g.list(axis))
}

// Head keeps the first elements along an axis, as many as count [1] says at run time.
func (v *Value) Head(axis int, count *Value) *Value {
	g := v.graph
	return v.apply("Slice", nil, v.with(axis, Any), g.list(0), count.Cast(Int64), g.list(axis))
}

// Split cuts an axis into parts of the given size. The last may be smaller.
func (v *Value) Split(axis, size int) []*Value {
	if v.Dim(axis) <= size {
		return []*Value{v}
	}
	var sizes []int
	var parts []*Value
	for left := v.Dim(axis); left > 0; left -= size {
		sizes = append(sizes, min(size, left))
		parts = append(parts, v.graph.value("Split", v.Type, v.with(axis, min(size, left))))
	}
	inputs := []*Value{v, v.graph.list(sizes...)}
	v.graph.Nodes = append(v.graph.Nodes, Node{Op: "Split", Attrs: Attrs{"axis": axis}, Inputs: inputs, Outputs: parts})
	return slices.Clone(parts)
}

// Concat joins values along an axis.
func Concat(axis int, parts ...*Value) *Value {
	if len(parts) == 1 {
		return parts[0]
	}
	size := 0
	for _, p := range parts {
		size += p.Dim(axis)
	}
	return parts[0].apply("Concat", Attrs{"axis": axis}, parts[0].with(axis, size), parts[1:]...)
}

// Where takes yes where the condition v holds and no elsewhere, broadcasting all three.
func (v *Value) Where(yes, no *Value) *Value {
	return v.graph.Add(Node{Op: "Where", Inputs: []*Value{v, yes, no}}, yes.Type, broadcast(v, yes, no))
}

// apply appends a standard operation on v and more, whose result has v's type.
func (v *Value) apply(op string, attrs Attrs, shape []int, more ...*Value) *Value {
	return v.graph.Add(Node{Op: op, Attrs: attrs, Inputs: append([]*Value{v}, more...)}, v.Type, shape)
}

// with is v's shape with one dimension replaced.
func (v *Value) with(axis, size int) []int {
	shape := slices.Clone(v.Shape)
	shape[v.axis(axis)] = size
	return shape
}

func broadcast(values ...*Value) []int {
	var shape []int
	for _, v := range values {
		for len(shape) < len(v.Shape) {
			shape = slices.Insert(shape, 0, 1)
		}
		tail := shape[len(shape)-len(v.Shape):]
		for i, d := range v.Shape {
			require(d == 1 || tail[i] == 1 || d == tail[i], "cannot broadcast %v with %v", v.Shape, shape)
			if d != 1 {
				tail[i] = d
			}
		}
	}
	return shape
}
