package container

import "io"

// transportSize is where an MPEG-TS file's last packet should end, or 0 for any other file. The format states no size, so
// a cut shows only if it falls inside a packet, as nearly all do. A recorder's own trailer is not taken for one.
func transportSize(r io.ReaderAt, size int64) int64 {
	const syncByte = 0x47
	// Blu-ray and AVCHD put a time before each packet, and DVB a checksum after it.
	for _, packet := range []struct{ length, sync int64 }{{188, 0}, {192, 4}, {204, 0}} {
		begins := func(n int64) bool { return header(r, n*packet.length)[packet.sync] == syncByte }
		last := (size - 1) / packet.length
		if begins(0) && begins(1) && begins(2) && begins(3) && begins(last-1) && begins(last) {
			return (last + 1) * packet.length
		}
	}
	return 0
}
