package replica

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
)

// docs/replication.md has the format.

const formatVersion = 1

type packetKind byte

const (
	wholeRange  packetKind = iota // records, which vouch for the slots between them
	someRecords                   // records, which say nothing of the others
	fragment
	ack
)

// The kinds of record.
const (
	changeRecord = iota
	freshRecord
	goneRecord
	withheldRecord
)

const (
	defaultPacket, minPacket, maxPacket = 1200, 128, 1<<16 - 1

	frameSize = 14  // the version, kind, hash and session, and the CRC at the end
	ackSpan   = 512 // how many packets before the newest an ack can name
	channels  = 64  // how many split updates can be under way
	// A peer takes no new entity while this many more than its view has are leaving.
	spareLeavers = 1024
	maxSlots     = 2*MaxView + spareLeavers + 2
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func (pr *protocol) begin(dst []byte, kind packetKind, session uint32, numbers ...uint64) []byte {
	dst = le.AppendUint32(le.AppendUint32(append(dst, formatVersion, byte(kind)), pr.hash), session)
	for _, n := range numbers {
		dst = binary.AppendUvarint(dst, n)
	}
	return dst
}

// seal ends the packet that starts at dst[start].
func seal(dst []byte, start int) []byte {
	return le.AppendUint32(dst, crc32.Checksum(dst[start:], castagnoli))
}

func corrupt(cause string) error { return fmt.Errorf("%w: %s", ErrCorrupt, cause) }

var errOtherPeer = fmt.Errorf("%w: it belongs to another Peer; each Peer needs a new Client", ErrMismatch)

// body is what is left to read of a packet.
type body struct {
	kind    packetKind
	session uint32
	data    []byte
	bad     bool
}

func (pr *protocol) open(packet []byte) (body, error) {
	end := len(packet) - 4
	switch {
	case len(packet) < frameSize || len(packet) > maxPacket:
		return body{}, corrupt(fmt.Sprintf("no packet has %d bytes", len(packet)))
	case crc32.Checksum(packet[:end], castagnoli) != le.Uint32(packet[end:]):
		return body{}, corrupt("its checksum is wrong")
	case packet[0] != formatVersion:
		return body{}, fmt.Errorf("%w: its format has version %d, and this program reads version %d", ErrMismatch, packet[0], formatVersion)
	case le.Uint32(packet[2:]) != pr.hash:
		return body{}, pr.mismatch()
	case packetKind(packet[1]) > ack:
		return body{}, corrupt("its kind is unknown")
	}
	return body{kind: packetKind(packet[1]), session: le.Uint32(packet[6:]), data: packet[10:end]}, nil
}

func (b *body) number() uint64 {
	v, n := binary.Uvarint(b.data)
	if n <= 0 {
		b.bad = true
		return 0
	}
	b.data = b.data[n:]
	return v
}

// within reads a number that must be from least to most.
func (b *body) within(least, most int) int {
	v := b.number()
	if most < least || v < uint64(least) || v > uint64(most) {
		b.bad = true
		return least
	}
	return int(v)
}

var errHeader = corrupt("a number in its header is missing or out of range")
