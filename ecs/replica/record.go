package replica

import (
	"slices"

	"github.com/basalt/basalt/ecs"
)

// A record is all that a client may lack of one slot, so applying it gives the slot as it was at
// one tick.

func (w *bitWriter) putKind(kind int) { w.put(1<<kind-1, min(kind+1, withheldRecord)) }

func (p *Peer) putRecord(w *bitWriter, slot int) {
	r, rows := &p.records[slot], p.rowsOf(slot)
	cells, fresh := rows.cellsOf(slot), r.phase == entering
	switch r.phase {
	case leaving:
		w.putKind(goneRecord)
		return
	case entering:
		w.putKind(freshRecord)
		w.putWord(uint32(r.entity), distance(uint32(r.entity), 0))
		w.putWord(uint32(r.entity>>32), distance(uint32(r.entity>>32), 0))
	default:
		w.putKind(changeRecord)
	}
	for _, part := range rows.parts {
		var moved uint32
		for _, c := range cells[part.first:part.end()] {
			moved |= c.reach()
		}
		if fresh {
			moved = cells[part.first].word
		}
		if w.put(uint64(min(moved, 1)), 1); moved == 0 {
			continue
		}
		for _, c := range cells[part.first:part.last] {
			if fresh {
				w.putWord(c.word, distance(c.word, 0))
			} else {
				w.putWord(c.word, c.reach())
			}
		}
		if part.blob < 0 {
			continue
		}
		if !fresh && cells[part.last].reach() == 0 {
			w.putCount(0)
			continue
		}
		blob := rows.contents[slot*rows.blobs+part.blob]
		w.putCount(len(blob) + 1)
		w.putBits(blob, 0, 8*len(blob))
	}
}

// update is a record that has been read and checked, with the whole row that it leads to.
type update struct {
	slot   int
	gone   bool
	remote ecs.Entity
	words  []uint32
	blobs  [][]byte
}

// inbox holds a packet's updates until all of it has been checked.
type inbox struct {
	updates  []update
	withheld []int
	words    []uint32
	blobs    [][]byte
	bytes    []byte
}

func (in *inbox) reset() {
	clear(in.blobs)
	*in = inbox{in.updates[:0], in.withheld[:0], in.words[:0], in.blobs[:0], in.bytes[:0]}
}

// take appends n zero items. If that moves the slice, earlier takings stay valid.
func take[T any](from *[]T, n int) []T {
	*from = slices.Grow(*from, n)[:len(*from)+n]
	taken := (*from)[len(*from)-n:]
	clear(taken)
	return taken
}

var errCutShort = corrupt("it ends inside a record")

// readRecord adds a record to the inbox, unless the slot has data that is as new.
func (c *Client) readRecord(r *bitReader, slot int, tick uint64) error {
	in, shape, g := &c.inbox, c.shapeOf(slot), c.ghostIn(slot)
	u, kind, isNews := update{slot: slot}, r.ones(withheldRecord), g == nil || g.tick < tick
	switch {
	case r.left() < 0:
		return errCutShort
	case kind == withheldRecord:
		in.withheld = append(in.withheld, slot)
		return nil
	case kind == goneRecord && slot == resourceSlot:
		return corrupt("it removes the resources")
	case kind == goneRecord:
		u.gone = true
	case kind == freshRecord:
		u.remote = ecs.Entity(r.word(0))
		if u.remote |= ecs.Entity(r.word(0)) << 32; (u.remote == 0) != (slot == resourceSlot) {
			return corrupt("a new entity has no handle, or the resources have one")
		}
	case isNews && (g == nil || !g.filled):
		return errOtherPeer // only a client that has acknowledged the entity is sent changes
	}
	if !u.gone {
		u.words, u.blobs = take(&in.words, shape.words), take(&in.blobs, shape.blobs)
		if kind == changeRecord && isNews {
			u.remote = g.remote
			copy(u.words, g.words)
			copy(u.blobs, g.blobs)
		}
		if err := in.readParts(r, shape, u, isNews); err != nil {
			return err
		}
	}
	if isNews {
		in.updates = append(in.updates, u)
	}
	return nil
}

func (in *inbox) readParts(r *bitReader, shape *shape, u update, check bool) error {
	for _, part := range shape.parts {
		if r.get(1) == 0 {
			if check && part.role == resourceRole && u.words[part.first] == absent {
				return corrupt("it lacks the " + part.String())
			}
			continue
		}
		for i := part.first; i < part.last; i++ {
			u.words[i] = r.word(u.words[i])
		}
		var blob []byte
		if part.blob >= 0 {
			if size := r.count() - 1; size > r.left()/8 {
				return errCutShort
			} else if size >= 0 {
				u.blobs[part.blob] = take(&in.bytes, size)
				for i := range size {
					u.blobs[part.blob][i] = byte(r.get(8))
				}
			}
			blob = u.blobs[part.blob]
		}
		if r.left() < 0 {
			return errCutShort
		}
		if check && !part.check(u.words, blob, nil) {
			return corrupt("it has a value that is impossible for the " + part.String())
		}
	}
	return nil
}
