package command

import (
	"slices"

	"github.com/basalt/basalt/internal/store"
	"github.com/basalt/basalt/internal/unwind"
)

// Discard drops the buffer's commands, and destroys the values in them. So it does with
// those that the destructors record.
func (b *Buffer) Discard() {
	if b.Empty() || !b.advance() {
		return
	}
	defer b.Discard()
	values := b.valuesIn(b.playing.words[b.at:])
	b.at = len(b.playing.words)
	destroy(values)
}

// DiscardFrom drops the commands from a Position on.
func (b *Buffer) DiscardFrom(position int) {
	values := b.valuesIn(slices.Clone(b.words[position:])) // a destructor may record more
	b.words = b.words[:position]
	destroy(values)
}

// valuesIn returns the values of whole commands that need more than forgetting.
func (b *Buffer) valuesIn(words []uint64) (values []store.Value) {
	take := func(index uint64) {
		v := b.valueIn(index, words)
		if words = words[valueWords(v.Of):]; v.Of.Destroy != nil || v.Of.HasBuffers {
			values = append(values, v)
		}
	}
	for len(words) > 0 {
		op, arg := uint8(words[0]), words[0]>>opBits
		switch words = words[2:]; op {
		case opSet, opSend:
			take(arg)
		case opLink:
			words = words[1:]
			take(arg)
		case opInstance:
			words = words[1:]
			fallthrough
		case opSpawn:
			for range arg {
				index := words[0]
				words = words[1:]
				take(index)
			}
		case opParent, opUnlink:
			words = words[1:]
		}
	}
	return values
}

func destroy(values []store.Value) {
	unwind.Each(len(values), func(i int) { values[i].Of.DestroyValues(values[i].Data, 1) })
}

// Discard drops every command, and forgets every provisional handle.
func (q *Queue) Discard() {
	q.due, q.spawned, q.base = q.due[:0], q.spawned[:0], q.serials.Load()
	defer q.Main.Discard()
	if buffers := q.buffers; len(buffers) > 0 {
		unwind.Each(len(buffers), func(i int) { buffers[i].Discard() })
	}
}
