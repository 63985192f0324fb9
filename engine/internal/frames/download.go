package frames

import (
	"fmt"
	"image"
)

// A batch of requests is closed once it has so many, or so many bytes.
const (
	batchRequests = 256
	batchBytes    = 8 << 20
)

// A request is a picture that is wanted on the host.
type request struct {
	*Order
	dst  []byte
	done chan error
}

// Scale stretches a region on the GPU, and downloads only the result.
func (p *Picture) Scale(dst []byte, width, height int, region image.Rectangle) error {
	return p.download(dst, Cut{Region: region, Size: image.Pt(width, height)})
}

func (p *Picture) download(dst []byte, c Cut) error {
	if len(dst) < c.bytes() {
		return fmt.Errorf("%d bytes cannot hold a picture of %dx%d", len(dst), c.Size.X, c.Size.Y)
	}
	o, err := NewOrder(p, c)
	if err != nil {
		return err
	}
	defer o.Release()
	r := &request{o, dst[:c.bytes()], make(chan error, 1)}
	p.pool.requests <- r
	return <-r.done
}

// serve answers requests until the Pool ends. It has a stream of its own, so none waits for a model's step.
func (p *Pool) serve() {
	scaler := &Scaler{Device: p.gpu}
	for first := range p.requests {
		p.answer(scaler, first)
	}
}

// answer gives the requests that are waiting one launch and one download, whatever their cameras.
func (p *Pool) answer(s *Scaler, first *request) {
	batch := p.gather(first)
	orders := make([]*Order, len(batch))
	for i, r := range batch {
		orders[i] = r.Order
	}
	pictures, err := s.fetch(orders)
	for _, r := range batch {
		pictures = pictures[copy(r.dst, pictures):]
		r.done <- err
	}
}

func (p *Pool) gather(first *request) []*request {
	batch := []*request{first}
	for size := len(first.dst); len(batch) < batchRequests && size < batchBytes; {
		select {
		case r := <-p.requests: // which is open for as long as the first holds its frame
			batch, size = append(batch, r), size+len(r.dst)
		default:
			return batch
		}
	}
	return batch
}
