package scale

import (
	"cmp"
	"slices"
	"unsafe"
)

// Copy returns a Source that does not depend on the memory of s. Its pixels are in store, which is reused if it is
// large enough. Components that are interleaved stay so, which makes it one memmove for each plane.
func (s Source) Copy(store []byte) (Source, []byte) {
	address := func(i int) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(s.Components[i].Pix))) }
	order := []int{0, 1, 2}[:len(s.Components)]
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(address(a), address(b)) })

	var end uintptr // of what has been taken so far
	var parts [3][]byte
	var offsets [3]int
	size := 0
	for n, i := range order {
		pix, shared := s.Components[i].Pix, 0
		if address(i) < end {
			shared = int(end - address(i))
		}
		offsets[i], parts[n] = size-shared, pix[min(shared, len(pix)):]
		size, end = size+len(parts[n]), max(end, address(i)+uintptr(len(pix)))
	}
	store = sized(store, size)[:0]
	for _, part := range parts {
		store = append(store, part...)
	}
	s.Components = slices.Clone(s.Components)
	for i, c := range s.Components {
		s.Components[i].Pix = store[offsets[i]:][:len(c.Pix)]
	}
	return s, store
}

// sized reuses memory, unless it is too small or far too large.
func sized(store []byte, size int) []byte {
	if cap(store) < size || cap(store) > 2*size {
		return make([]byte, size)
	}
	return store[:size]
}
