// Package payload cuts messages into RTP packets and joins them again, in the formats of docs/rtp.md. A message is
// given whole and unchanged, or not at all.
package payload

import (
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/pion/rtp"

	"masktrack/element/internal/lines"
)

// ClockRate is that of the RTP timestamps.
const ClockRate = 90000

// Limits on a message, and on what a Joiner keeps of those that are not yet whole.
const (
	MaxBytes   = lines.MaxBytes
	MaxPackets = 8192

	maxHeldBytes = 2 * MaxBytes
	window       = 2 * MaxPackets // packets; far fewer than it takes a sequence number to come round again
)

const rtpHeaderBytes = 12

var errTooLarge = fmt.Errorf("a message is over the limit of %d bytes or %d packets", MaxBytes, MaxPackets)

// A Format is a way to carry messages.
type Format struct {
	Encoding string // its name in SDP

	overhead int // in each payload
	cut      func(message []byte, room int) [][]byte
	join     func(*Joiner, *piece) ([]byte, error)
}

// Packets returns a message's packets, none longer than mtu. The sender numbers and stamps them.
func (f *Format) Packets(message []byte, mtu int) ([][]byte, error) {
	room := mtu - rtpHeaderBytes - f.overhead
	switch {
	case room < 1:
		return nil, fmt.Errorf("an mtu of %d leaves no room for data", mtu)
	case len(message) > MaxBytes || len(message) > room*MaxPackets:
		return nil, fmt.Errorf("%w: it has %d bytes, and the mtu is %d", errTooLarge, len(message), mtu)
	}
	packets := f.cut(message, room)
	for i, payload := range packets {
		var err error
		packet := rtp.Packet{Header: rtp.Header{Version: 2, Marker: i == len(packets)-1}, Payload: payload}
		if packets[i], err = packet.Marshal(); err != nil {
			return nil, err
		}
	}
	return packets, nil
}

// A place is where a packet stands among all that senders send.
type place struct {
	ssrc     uint32
	sequence uint16
}

func (p place) plus(n int) place { return place{p.ssrc, p.sequence + uint16(n)} }

// A piece is a packet that has arrived.
type piece struct {
	place
	timestamp uint32
	sum       uint32 // of the payload
	last      bool   // it has the marker bit
	payload   []byte // nil once used or given up; the piece stays, so that a duplicate is known
}

// A Joiner reassembles the messages of any number of senders, from packets in any order.
type Joiner struct {
	format  *Format
	pieces  map[place]*piece
	arrived []*piece // oldest first
	spent   int      // so many of those have no payload for certain
	bytes   int
}

// NewJoiner returns a Joiner for the format.
func (f *Format) NewJoiner() *Joiner { return &Joiner{format: f, pieces: map[place]*piece{}} }

// Add takes a packet, which it does not keep, and returns the message that it completes, if any. Loss is no error.
func (j *Joiner) Add(data []byte) ([]byte, error) {
	var packet rtp.Packet
	if err := packet.Unmarshal(data); err != nil {
		return nil, fmt.Errorf("a packet is not RTP: %w", err)
	}
	if packet.Version != 2 {
		return nil, errors.New("a packet is not RTP version 2")
	}
	p := &piece{
		place{packet.SSRC, packet.SequenceNumber}, packet.Timestamp, crc32.ChecksumIEEE(packet.Payload), packet.Marker,
		append([]byte{}, packet.Payload...),
	}
	if known := j.pieces[p.place]; known != nil {
		if known.timestamp == p.timestamp && known.sum == p.sum {
			return nil, nil
		}
		*j = *j.format.NewJoiner() // the sender has started again, and old pieces must not pass for new ones
	}
	j.keep(p)
	return j.format.join(j, p)
}

// keep adds a piece, at the cost of the oldest.
func (j *Joiner) keep(p *piece) {
	j.pieces[p.place], j.arrived, j.bytes = p, append(j.arrived, p), j.bytes+len(p.payload)
	if len(j.arrived) > window {
		j.release(j.arrived[0])
		delete(j.pieces, j.arrived[0].place)
		j.arrived, j.spent = j.arrived[1:], max(j.spent-1, 0)
	}
	for ; j.bytes > maxHeldBytes; j.spent++ {
		j.release(j.arrived[j.spent])
	}
}

func (j *Joiner) release(pieces ...*piece) {
	for _, p := range pieces {
		j.bytes -= len(p.payload)
		p.payload = nil
	}
}

// held returns the piece at a place, if it is still to be used.
func (j *Joiner) held(at place) *piece {
	if p := j.pieces[at]; p != nil && p.payload != nil {
		return p
	}
	return nil
}

// concatenate joins the pieces' payloads, less their overhead.
func (j *Joiner) concatenate(run []*piece) (message []byte, err error) {
	for _, p := range run {
		data := p.payload[j.format.overhead:]
		if len(message)+len(data) > MaxBytes {
			return nil, errTooLarge
		}
		message = append(message, data...)
	}
	return message, nil
}
