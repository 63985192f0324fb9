package payload

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var formats = []*Format{Lines, ONVIF}

// A sender numbers and stamps packets, as the payloader's base class does.
type sender struct {
	place
	timestamp uint32
}

func (s *sender) send(tb testing.TB, f *Format, message []byte, mtu int) [][]byte {
	tb.Helper()
	packets, err := f.Packets(message, mtu)
	if err != nil {
		tb.Fatal(err)
	}
	for _, p := range packets {
		if len(p) > mtu {
			tb.Fatalf("a packet has %d bytes, and the mtu is %d", len(p), mtu)
		}
		s.stamp(p)
	}
	return packets
}

func (s *sender) stamp(packet []byte) []byte {
	binary.BigEndian.PutUint16(packet[2:], s.sequence)
	binary.BigEndian.PutUint32(packet[4:], s.timestamp)
	binary.BigEndian.PutUint32(packet[8:], s.ssrc)
	s.sequence++
	return packet
}

// message is good in either format. Its pieces are much like those of others, as real ones are.
func message(n, objects int) []byte {
	return fmt.Appendf(nil, `<tt:MetadataStream xmlns:tt="x">%s</tt:MetadataStream>`,
		strings.Repeat(fmt.Sprintf(`<tt:Object ObjectId="%05d"/>`, n), objects))
}

func receive(tb testing.TB, j *Joiner, packets ...[]byte) (messages []string) {
	tb.Helper()
	for _, p := range packets {
		got, err := j.Add(p)
		if err != nil {
			tb.Fatal(err)
		}
		if got != nil {
			messages = append(messages, string(got))
		}
	}
	return messages
}

func TestTheExampleInTheManual(t *testing.T) {
	got := hex.EncodeToString(bytes.Join(new(sender).send(t, Lines, []byte(`{"op":"drop"}`), 30), nil))
	want := "800000000000000000000000" + "010000000002ddcbd0c6" + hex.EncodeToString([]byte(`{"op":"d`)) +
		"808000010000000000000000" + "010000010002ddcbd0c6" + hex.EncodeToString([]byte(`rop"}`))
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestExactlyTheMessagesWhosePacketsAllArriveAreGiven(t *testing.T) {
	for seed := range uint64(80) {
		random, f := rand.New(rand.NewPCG(seed, 4)), formats[seed%2]
		senders := []*sender{{place: place{1, 65500}}, {place: place{2, 65510}}}
		mtu, loss := 28+random.IntN(300), []float64{0, 0.05, 0.3}[random.IntN(3)]
		var wire [][]byte
		var want []string
		for n := range 40 {
			s, m, whole := senders[random.IntN(2)], message(n, 1+random.IntN(12)), true
			s.timestamp += 3000 * uint32(random.IntN(2)) // commands may share one
			for _, p := range s.send(t, f, m, mtu) {
				if random.Float64() < loss {
					whole = false
					continue
				}
				for range 1 + random.IntN(10)/8 {
					wire = slices.Insert(wire, max(len(wire)-random.IntN(5)/4*random.IntN(30), 0), p)
				}
			}
			if whole {
				want = append(want, string(m))
			}
		}
		got := receive(t, f.NewJoiner(), wire...)
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %d messages, want %d:\n%q", seed, len(got), len(want), got)
		}
	}
}

func TestAnOldPieceNeverFillsANewHole(t *testing.T) {
	for _, f := range formats {
		for name, skip := range map[string]func(*sender, *Joiner){
			"the numbers come round": func(s *sender, j *Joiner) {
				for s.sequence != 0 {
					receive(t, j, s.send(t, f, message(0, 0), 1400)...)
				}
			},
			"the sender starts again": func(s *sender, _ *Joiner) { s.sequence, s.timestamp = 0, 9 },
		} {
			s, j := new(sender), f.NewJoiner()
			old := s.send(t, f, message(1, 9), 100)
			receive(t, j, old[:len(old)-1]...)
			skip(s, j)
			if got := receive(t, j, slices.Delete(s.send(t, f, message(2, 9), 100), 1, 2)...); got != nil {
				t.Errorf("%s, when %s: got %q", f.Encoding, name, got)
			}
		}
	}
}

func TestASenderThatStartsAgainWithTheSameNumbersIsHeard(t *testing.T) {
	for _, f := range formats {
		j := f.NewJoiner()
		for n := range 3 {
			want := message(n, 9)
			if got := receive(t, j, new(sender).send(t, f, want, 100)...); len(got) != 1 || got[0] != string(want) {
				t.Errorf("%s: run %d gives %q", f.Encoding, n, got)
			}
		}
	}
}

func TestADamagedLineIsNeverGiven(t *testing.T) {
	random, m := rand.New(rand.NewPCG(5, 5)), message(1, 9)
	for range 2000 {
		packets, j := new(sender).send(t, Lines, m, 100), Lines.NewJoiner()
		victim := packets[random.IntN(len(packets))]
		victim[random.IntN(len(victim))] ^= 1 << random.IntN(8)
		for _, p := range packets {
			if got, _ := j.Add(p); got != nil && !bytes.Equal(got, m) {
				t.Fatalf("got %q", got)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	for _, f := range formats {
		largest := message(0, 0)
		largest = append(largest, bytes.Repeat([]byte(" "), MaxBytes-len(largest))...)
		s, j := new(sender), f.NewJoiner()
		for range 5 { // none is ever whole
			receive(t, j, s.send(t, f, largest, 1400)[1:]...)
			if j.bytes > maxHeldBytes || len(j.pieces) > window {
				t.Fatalf("%s holds %d bytes in %d pieces", f.Encoding, j.bytes, len(j.pieces))
			}
		}
		if got := receive(t, j, s.send(t, f, largest, 1400)...); len(got) != 1 || got[0] != string(largest) {
			t.Errorf("%s does not carry a message at the limit", f.Encoding)
		}
		for mtu, m := range map[int][]byte{1400: append(largest, ' '), 100: largest, 12: []byte("x")} {
			if _, err := f.Packets(m, mtu); err == nil {
				t.Errorf("%s sends %d bytes at an mtu of %d", f.Encoding, len(m), mtu)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	marked := func(s *sender, payload []byte) []byte {
		return s.stamp(append([]byte{0x80, 0x80, 11: 0}, payload...))
	}
	tooLarge := slices.Repeat([]byte("x"), MaxBytes+1)
	for _, test := range []struct {
		format   *Format
		payloads [][]byte
		want     string
	}{
		{Lines, [][]byte{[]byte("short")}, "too short"},
		{Lines, [][]byte{[]byte("\x02\x00\x00\x00\x00\x01....x")}, "version 2"},
		{Lines, [][]byte{[]byte("\x01\x00\x00\x01\x00\x01....x")}, "index 1 of 1"},
		{Lines, [][]byte{[]byte("\x01\x00\x00\x00\xff\xff....x")}, "over the limit"},
		{Lines, [][]byte{[]byte("\x01\x00\x00\x00\x00\x01....x")}, "checksum"},
		{Lines, cutLine([]byte("a\nb"), 9), "newline"},
		{Lines, cutLine(tooLarge, 60000), "over the limit"},
		{ONVIF, [][]byte{tooLarge}, "over the limit"},
		{ONVIF, [][]byte{message(0, 0), []byte("<a/>")}, "not a well-formed MetadataStream"},
	} {
		s, j := new(sender), test.format.NewJoiner()
		var got []byte
		var err error
		for _, payload := range test.payloads {
			got, err = j.Add(marked(s, payload))
		}
		if got != nil || err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %.40q, %v; want %q", got, err, test.want)
		}
	}
}

// FuzzJoiner sends packets of any kind, separated by "||", and then a good message from another sender.
func FuzzJoiner(f *testing.F) {
	for _, format := range formats {
		f.Add(bytes.Join(new(sender).send(f, format, message(1, 2), 60), []byte("||")), format == ONVIF)
	}
	f.Fuzz(func(t *testing.T, wire []byte, onvif bool) {
		format := map[bool]*Format{false: Lines, true: ONVIF}[onvif]
		j := format.NewJoiner()
		for packet := range bytes.SplitSeq(wire, []byte("||")) {
			if got, err := j.Add(packet); got != nil && (err != nil || len(got) > len(wire)) {
				t.Fatalf("got %q, %v", got, err)
			}
		}
		held, s := 0, new(sender)
		for _, p := range j.pieces {
			held += len(p.payload)
		}
		for slices.ContainsFunc(j.arrived, func(p *piece) bool { return p.ssrc == s.ssrc }) {
			s.ssrc++
		}
		if held != j.bytes {
			t.Fatalf("it holds %d bytes, and counts %d", held, j.bytes)
		}
		good := message(2, 3)
		if got := receive(t, j, s.send(t, format, good, 60)...); len(got) != 1 || got[0] != string(good) {
			t.Fatalf("the good message gives %q", got)
		}
	})
}
