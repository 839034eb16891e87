package wire

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"
)

const (
	frameHeader = 8
	lastFrame   = 1 << 31
	// gathered is how many bytes of small items make a frame, and alone is the
	// size from which an item goes in frames of its own, without a copy.
	gathered = 64 << 10
	alone    = 16 << 10
)

func updateCRC(crc uint32, p []byte) uint32 {
	return crc32.Update(crc, crc32.MakeTable(crc32.Castagnoli), p)
}

// output cuts a message's body into frames.
type output struct {
	dst   io.Writer
	crc   uint32
	ready []byte // framed, and not yet written
	body  []byte // not yet framed
}

func newOutput(dst io.Writer, f form) *output {
	header := append([]byte(magic), byte(f), version)
	return &output{dst: dst, crc: updateCRC(0, header), ready: header}
}

func (o *output) number(x uint64) { o.body = binary.AppendUvarint(o.body, x) }
func (o *output) count(n int)     { o.number(uint64(n)) }

func (o *output) word(x uint64) {
	o.body = le.AppendUint64(o.body, x)
	o.spill()
}

func (o *output) sized(p []byte) {
	o.count(len(p))
	o.bytes(p)
}

func (o *output) bytes(p []byte) {
	if len(p) < alone {
		o.body = append(o.body, p...)
		o.spill()
		return
	}
	o.frameBody()
	for part := range slices.Chunk(p, maxBlock) {
		o.announce(part, 0)
		o.flush()
		o.write(part)
	}
}

func (o *output) spill() {
	if len(o.body) >= gathered {
		o.frameBody()
		o.flush()
	}
}

func (o *output) frameBody() {
	for part := range slices.Chunk(o.body, maxBlock) {
		o.announce(part, 0)
		o.ready = append(o.ready, part...)
	}
	o.body = o.body[:0]
}

// announce adds the header of a frame.
func (o *output) announce(payload []byte, flags uint32) {
	o.ready = le.AppendUint32(o.ready, uint32(len(payload))|flags)
	o.crc = updateCRC(updateCRC(o.crc, o.ready[len(o.ready)-4:]), payload)
	o.ready = le.AppendUint32(o.ready, o.crc)
}

func (o *output) flush() {
	o.write(o.ready)
	o.ready = o.ready[:0]
}

func (o *output) write(p []byte) {
	n, err := o.dst.Write(p)
	if err == nil && n < len(p) {
		err = io.ErrShortWrite
	}
	if err != nil {
		fail("writing: %w", err)
	}
}

func (o *output) end() {
	o.spill()
	o.announce(o.body, lastFrame)
	o.ready = append(o.ready, o.body...)
	o.flush()
}

// input reads a message's body, and no byte past the message. It hands out nothing
// before its frame's CRC has been checked.
type input struct {
	src     io.Reader
	version byte
	size    int64 // of the body so far
	crc     uint32
	last    bool
	header  [frameHeader]byte
	rest    []byte // of the frame in buffer
	buffer  []byte
	joined  []byte
}

func newInput(src io.Reader, want form) *input {
	in := &input{src: src}
	header := in.header[:]
	if _, err := io.ReadFull(src, header); errors.Is(err, io.EOF) {
		corrupt("there is no input: %w", err)
	} else if err != nil {
		readFailed(err)
	}
	switch got := form(header[len(magic)]); {
	case string(header[:len(magic)]) != magic || header[len(magic)+1] == 0:
		corrupt("it does not start as a checkpoint, delta or export does")
	case header[len(magic)+1] > version:
		fail("the data has format version %d and this release reads up to %d; upgrade Basalt", header[len(magic)+1], version)
	case formNames[got] == "":
		corrupt("it is of the unknown form %q", got)
	case got != want:
		fail("the data is %s, and not %s", formNames[got], formNames[want])
	}
	in.crc, in.version = updateCRC(0, header), header[len(magic)+1]
	return in
}

func readFailed(err error) {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		corrupt("%w", io.ErrUnexpectedEOF)
	}
	fail("reading: %w", err)
}

func (in *input) read(p []byte) {
	if _, err := io.ReadFull(in.src, p); err != nil {
		readFailed(err)
	}
}

// frame reads the next frame. It goes straight into dst if it fits, and then its
// length is returned; otherwise it becomes rest.
func (in *input) frame(dst []byte) int {
	if in.last {
		corrupt("the contents go on past the last frame")
	}
	in.read(in.header[:])
	word := le.Uint32(in.header[:])
	n := int(word &^ lastFrame)
	if in.last = word&lastFrame != 0; n > maxBlock || n == 0 && !in.last {
		corrupt("a frame claims %d bytes", n)
	}
	direct := n
	if n > len(dst) {
		in.buffer = slices.Grow(in.buffer[:0], n)[:n]
		dst, in.rest, direct = in.buffer, in.buffer, 0
	}
	in.read(dst[:n])
	in.size += int64(n)
	if in.crc = updateCRC(updateCRC(in.crc, in.header[:4]), dst[:n]); in.crc != le.Uint32(in.header[4:]) {
		corrupt("a frame's CRC is wrong")
	}
	return direct
}

func (in *input) fill(dst []byte) {
	for len(dst) > 0 {
		n := copy(dst, in.rest)
		if in.rest = in.rest[n:]; n == 0 {
			n = in.frame(dst)
		}
		dst = dst[n:]
	}
}

// some returns from 1 to n bytes, good until the next read.
func (in *input) some(n int) []byte {
	for len(in.rest) == 0 {
		in.frame(nil)
	}
	n = min(n, len(in.rest))
	p := in.rest[:n]
	in.rest = in.rest[n:]
	return p
}

// bytes returns n bytes, good until the next read. Memory follows what arrives,
// not n.
func (in *input) bytes(n int) []byte {
	for in.joined = in.joined[:0]; len(in.joined) < n; {
		p := in.some(n - len(in.joined))
		if len(p) == n {
			return p
		}
		in.joined = append(in.joined, p...)
	}
	return in.joined
}

func (in *input) skip(n int) {
	for n > 0 {
		n -= len(in.some(n))
	}
}

func (in *input) word() uint64 { return le.Uint64(in.bytes(8)) }

// ReadByte is for package binary. It fails as every read here does, by a panic.
func (in *input) ReadByte() (byte, error) { return in.some(1)[0], nil }

func (in *input) number() uint64 {
	x, err := binary.ReadUvarint(in)
	if err != nil {
		corrupt("%w", err)
	}
	return x
}

// count reads a number from least to most.
func (in *input) count(what string, least, most int) int {
	x := in.number()
	if most < least || x < uint64(least) || x > uint64(most) {
		corrupt("%s is %d, which is not from %d to %d", what, x, least, most)
	}
	return int(x)
}

func (in *input) sized(what string) []byte { return in.bytes(in.count(what, 0, maxSize)) }

// discard reads to the end of the message.
func (in *input) discard() {
	for !in.last {
		in.frame(nil)
	}
}

func (in *input) end() {
	if len(in.rest) == 0 && !in.last {
		in.frame(nil)
	}
	if len(in.rest) > 0 || !in.last {
		corrupt("there are bytes after the contents")
	}
}
