package space

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/internal/store"
)

// Block is memory with a shape. All zero is the empty state. The shape is no part of the world's
// state: once the program has declared it, it stays, and copies must agree with it. So it is
// with the first shape that a world gets from a copy. A snapshot has the shape of its last source.
type Block struct {
	Of *store.Component
	Shape
	Bytes []byte

	declared bool
	reserved []byte // for CopyFrom, if the shape is to change
}

// Alloc returns zeroed memory of the world's.
func (b *Block) Alloc(size int64) ([]byte, error) {
	w := b.Of.World
	if w.Limit != 0 {
		w.Workers.AwaitEarlier() // so that it runs out at one place on any number of workers
	}
	if size > math.MaxInt/2 {
		return nil, fmt.Errorf("ecs: the %v %v needs %d bytes: %w", b.Of.Kind, b.Of.Go, size, arena.ErrOutOfMemory)
	}
	return w.Arena.Alloc(int(size))
}

// Free frees a block, if there is one, and forgets it.
func (b *Block) Free(block *[]byte) {
	if *block != nil {
		b.Of.World.Arena.Free(*block)
		*block = nil
	}
}

// Declare fixes the shape. The zero shape asks for the one that the block has.
func (b *Block) Declare(s Shape, size func(*Shape) int64) (err error) {
	if b.Len() > 0 && s != (Shape{}) && !b.Equal(s) {
		return fmt.Errorf("ecs: the %v %v exists with %v, not %v", b.Of.Kind, b.Of.Go, &b.Shape, &s)
	}
	if b.Len() == 0 {
		if err := s.Check(); err != nil {
			return fmt.Errorf("ecs: the %v %v: %w", b.Of.Kind, b.Of.Go, err)
		}
		if b.Bytes, err = b.Alloc(size(&s)); err != nil {
			return err
		}
		b.Shape = s
	}
	if !b.declared {
		b.declared = true
	}
	return nil
}

// Declared reports whether the program has fixed the shape.
func (b *Block) Declared() bool { return b.declared }

func (b *Block) mismatch(other *Shape) error {
	return fmt.Errorf("ecs: the %v %v has %v in this world, but %v in the data", b.Of.Kind, b.Of.Go, &b.Shape, other)
}

// ReserveCopy gets the memory for Copy.
func (b *Block) ReserveCopy(src *Block) (err error) {
	if src.Len() == 0 || b.Equal(src.Shape) {
		return nil
	}
	if b.declared {
		return b.mismatch(&src.Shape)
	}
	b.reserved, err = b.Alloc(int64(len(src.Bytes)))
	return err
}

func (b *Block) Unreserve() { b.Free(&b.reserved) }

// Copy makes the block like src.
func (b *Block) Copy(src *Block) {
	if src.Len() == 0 {
		b.Empty()
		return
	}
	if !b.Equal(src.Shape) {
		b.Free(&b.Bytes)
		b.Shape, b.Bytes, b.reserved = src.Shape, b.reserved, nil
	}
	copy(b.Bytes, src.Bytes)
	b.declared = b.Of.World.Workers != nil // which only a snapshot's world lacks
}

// Empty zeroes a declared block, and frees any other.
func (b *Block) Empty() {
	if b.declared {
		clear(b.Bytes)
		return
	}
	b.Free(&b.Bytes)
	b.Shape = Shape{}
}

// Close lets Empty free the memory.
func (b *Block) Close() { b.declared = false }

func (s *Shape) words() [8]uint64 {
	w := [8]uint64{uint64(s.X), uint64(s.Y), uint64(s.Z), 0, math.Float64bits(s.Side())}
	if s.Periodic {
		w[3] = 1
	}
	for i, x := range s.Origin {
		w[5+i] = math.Float64bits(x + 0) // which is never -0
	}
	return w
}

// HashShape adds the shape to a checksum.
func (b *Block) HashShape(h store.Hasher) {
	var bytes []byte
	for _, word := range b.words() {
		bytes = binary.LittleEndian.AppendUint64(bytes, word)
	}
	h.Bytes(bytes)
}

// EncodeShape starts a section.
func (b *Block) EncodeShape(e store.Encoder) {
	for _, word := range b.words() {
		e.Number(word)
	}
}

// DecodeShape refuses any shape but that of b, which is the world's own. So no file chooses
// how much memory is taken.
func (b *Block) DecodeShape(d store.Decoder) {
	count := func() int { return d.Count("the size of a space", 0, MaxCells) }
	number := func() float64 { return math.Float64frombits(d.Number()) }
	s := Shape{count(), count(), count(), d.Count("whether a space is periodic", 0, 1) == 1, number(), [3]float64{number(), number(), number()}}
	if err := s.Check(); err != nil {
		d.Corrupt("%w", err)
	}
	if s.words() != b.words() {
		d.Check(b.mismatch(&s))
	}
}
