package bank

// A Pool hands out the numbers below its size. It reuses before it takes a new one, so that memory which is never
// needed is never touched.
type Pool struct {
	Size     int
	fresh    int
	returned []int
}

// Take returns a free number, if there is one.
func (p *Pool) Take() (n int, ok bool) {
	switch {
	case len(p.returned) > 0:
		n, p.returned = p.returned[len(p.returned)-1], p.returned[:len(p.returned)-1]
		return n, true
	case p.fresh < p.Size:
		p.fresh++
		return p.fresh - 1, true
	}
	return 0, false
}

// Return frees a number.
func (p *Pool) Return(n int) { p.returned = append(p.returned, n) }

// Free counts the free numbers.
func (p *Pool) Free() int { return p.Size - p.fresh + len(p.returned) }
