package scale

import (
	"image"
	"sync"
)

// spare is the memory of released pictures, which all cameras share. Each pool is for the sizes that leave one
// remainder, and their number is a prime, so that the few sizes of one rig seldom meet.
var spare [251]sync.Pool

// A Stored is a copy of a Source in host memory. It is a driver.Picture.
type Stored struct {
	Source
	memory *[]byte
	pool   *sync.Pool
}

// Store copies a Source, into the memory of a released one if there is any.
func Store(source Source) *Stored {
	var size int
	for _, c := range source.Components {
		size += len(c.Pix)
	}
	p := reuse(size)
	p.Source, *p.memory = source.Copy(*p.memory)
	return p
}

// Fill is Store for a frame that is elsewhere. It has read fetch each plane.
func Fill(l Layout, read func(plane int, pix []byte) error) (*Stored, error) {
	l = l.Compact()
	p := reuse(l.Bytes())
	*p.memory = sized(*p.memory, l.Bytes())
	for plane, offset := range l.Offsets {
		if err := read(plane, (*p.memory)[offset:][:l.PlaneBytes(plane)]); err != nil {
			p.Release()
			return nil, err
		}
	}
	p.Source = l.Source(*p.memory)
	return p, nil
}

func reuse(size int) *Stored {
	p := &Stored{pool: &spare[size%len(spare)]}
	if p.memory, _ = p.pool.Get().(*[]byte); p.memory == nil {
		p.memory = new([]byte)
	}
	return p
}

// Size is the picture's width and height.
func (p *Stored) Size() image.Point { return image.Pt(p.Width, p.Height) }

// Bytes is how much memory it takes.
func (p *Stored) Bytes() int { return cap(*p.memory) }

// Release gives the memory back. The picture is then empty.
func (p *Stored) Release() {
	p.pool.Put(p.memory)
	*p = Stored{}
}
