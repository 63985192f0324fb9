package frames

import (
	"cmp"

	"masktrack/engine/internal/device"
)

// A Scaler carries out orders on its Device's Compute queue, and belongs to that Device's thread. The frames must be on
// the same GPU. Each call reuses the memory of the one before, so that must be done.
type Scaler struct {
	Device device.Device

	packed          []byte
	table, pictures buffer
	done            device.Event
}

// Queue writes the pictures one after another from an address, at the cost of one upload and one launch.
func (s *Scaler) Queue(orders []*Order, to uintptr) error {
	d, pool := s.Device, orders[0].picture.pool
	s.packed = appendTable(s.packed[:0], orders, to)
	if err := cmp.Or(s.table.fitHost(d, len(s.packed)), s.table.fitDevice(d, len(s.packed))); err != nil {
		return err
	}
	var pixels, erasedRows int
	for _, o := range orders {
		if pixels = max(pixels, o.pixels()); len(o.Erased) > 0 {
			erasedRows = max(erasedRows, o.Size.Y)
		}
	}
	err := d.Upload(device.Compute, s.table.address, s.table.host[:copy(s.table.host, s.packed)])
	if err == nil {
		err = d.Run(pool.scale, pixels, len(orders), s.table.address)
	}
	if err == nil && erasedRows > 0 {
		err = d.Run(pool.erase, 3*erasedRows, len(orders), s.table.address)
	}
	return err
}

// Make puts the pictures in memory of the Scaler's own on the device, and waits for them.
func (s *Scaler) Make(orders []*Order) (address uintptr, err error) {
	_, err = s.queueOwn(orders)
	return s.pictures.address, cmp.Or(err, s.wait())
}

// fetch brings the pictures to the host.
func (s *Scaler) fetch(orders []*Order) (pictures []byte, err error) {
	size, err := s.queueOwn(orders)
	if err == nil {
		err = s.pictures.fitHost(s.Device, size)
	}
	if err == nil {
		pictures = s.pictures.host[:size]
		err = s.Device.Download(device.Compute, pictures, s.pictures.address)
	}
	return pictures, cmp.Or(err, s.wait())
}

func (s *Scaler) queueOwn(orders []*Order) (size int, err error) {
	for _, o := range orders {
		size += o.bytes()
	}
	if err := s.pictures.fitDevice(s.Device, size); err != nil {
		return 0, err
	}
	return size, s.Queue(orders, s.pictures.address)
}

func (s *Scaler) wait() error {
	if s.done == nil {
		done, err := s.Device.NewEvent()
		if err != nil {
			return err
		}
		s.done = done
	}
	return cmp.Or(s.done.Record(device.Compute), s.done.Wait())
}

// A buffer is memory on the host and on a device. What it outgrows stays until the device's Free, so it grows by doubling.
type buffer struct {
	host    []byte
	address uintptr
	size    int // at that address
}

const leastBuffer = 1 << 20

func (b *buffer) fitHost(d device.Device, size int) error {
	if size <= len(b.host) {
		return nil
	}
	host, err := d.AllocHost(max(size, 2*len(b.host), leastBuffer))
	if err == nil {
		b.host = host
	}
	return err
}

func (b *buffer) fitDevice(d device.Device, size int) error {
	if size <= b.size {
		return nil
	}
	size = max(size, 2*b.size, leastBuffer)
	address, err := d.Alloc(size)
	if err == nil {
		b.address, b.size = address, size
	}
	return err
}
