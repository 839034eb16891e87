package replica

import (
	"bytes"
	"math"
	"slices"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/leaves"
)

// cell is a word as the server last saw it, with a bound on how far it is from the client's. The
// client has the word of some tick since the last one that it acknowledged, so the sum of the moves
// since then will do. That is kept in two parts, up to the slot's mark and after it. An ack from the
// mark or later drops the older part, and the newer takes its place. So no history is needed at
// either end.
type cell struct {
	word         uint32
	older, newer uint16 // they stick at the most
}

func (c cell) reach() uint32 { return uint32(c.older) + uint32(c.newer) }

// rows holds the words and blobs of the slots that have one shape.
type rows struct {
	*shape
	cells    []cell
	contents [][]byte
}

func (r *rows) grow(slots int) {
	r.cells = append(r.cells, make([]cell, max(0, slots*r.words-len(r.cells)))...)
	r.contents = append(r.contents, make([][]byte, max(0, slots*r.blobs-len(r.contents)))...)
}

func (p *Peer) rowsOf(slot int) *rows {
	if slot == resourceSlot {
		return &p.resourceRows
	}
	return &p.entityRows
}

func (r *rows) cellsOf(slot int) []cell { return r.cells[slot*r.words:][:r.words] }

// age is for an ack from the mark or later.
func (r *rows) age(slot int) {
	cells := r.cellsOf(slot)
	for i, c := range cells {
		cells[i] = cell{word: c.word, older: c.newer}
	}
}

// settle is for a client that has the words as they are.
func (r *rows) settle(slot int) {
	cells := r.cellsOf(slot)
	for i, c := range cells {
		cells[i] = cell{word: c.word}
	}
}

const batchSize = 256

// sampler compares a batch of slots with the world, a word at a time.
type sampler struct {
	peer   *Peer
	inView leaves.Rename
	rows   *rows
	first  int // slot

	states, column [batchSize]uint64
	found, off     [batchSize / 64]uint64
	moved          [batchSize]uint32
	blob           []byte
}

func (s *sampler) sampleAll(p *Peer) {
	s.peer, s.inView = p, p.inView
	s.sampleBatch(resourceSlot, p.shown[:1])
	size := batchSize
	for _, part := range p.entities.parts {
		size = max(1, min(size, 1<<18/max(1, part.value.Size)))
	}
	for first := 1; first < len(p.shown); first += size {
		if batch := p.shown[first:min(first+size, len(p.shown))]; slices.ContainsFunc(batch, func(e ecs.Entity) bool { return e != 0 }) {
			s.sampleBatch(first, batch)
		}
	}
	s.peer, s.inView, s.rows = nil, nil, nil // so that the peer can be collected
}

func (s *sampler) sampleBatch(first int, entities []ecs.Entity) {
	p := s.peer
	s.rows, s.first = p.rowsOf(first), first
	clear(s.moved[:])
	for _, part := range s.rows.parts {
		part.sample(s, entities)
	}
	for i, moved := range s.moved[:len(entities)] {
		if r := &p.records[first+i]; r.since == p.tick {
			s.rows.settle(first + i) // the moves were from another entity's words
		} else if moved != 0 && r.phase != vacant {
			r.changed, r.dirty = p.tick, true
		}
	}
}

// note takes one word of each slot from some bits.
func (s *sampler) note(word int, bits []uint64, shift uint) {
	stride, moved := s.rows.words, s.moved[:len(bits)]
	cells := s.rows.cells[s.first*stride+word:]
	for i, v := range bits {
		c, now := &cells[i*stride], uint32(v>>(shift&63))
		move := distance(now, c.word)
		c.word, c.newer = now, uint16(min(uint32(c.newer)+move, math.MaxUint16))
		moved[i] |= move
	}
}

// noteBlob takes s.blob for the i-th slot.
func (s *sampler) noteBlob(p *part, i int) {
	slot, blob := s.first+i, s.blob[:min(len(s.blob), MaxUpdate+1)]
	if old := &s.rows.contents[slot*s.rows.blobs+p.blob]; !bytes.Equal(*old, blob) {
		if cap(*old) > 4*len(blob)+256 {
			*old = nil
		}
		*old = append((*old)[:0], blob...)
		s.rows.cellsOf(slot)[p.last].newer, s.moved[i] = 1, 1
	}
}
