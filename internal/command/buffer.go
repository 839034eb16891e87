// Package command records structural changes and plays them back in order.
//
// A log is 8-byte words in the arena. Each command is a header (op, and above it
// a component index or a count), an entity, and then:
//
//	set, send   the value
//	parent      the parent
//	link        the target and the value
//	unlink      the target
//	spawn       for each value, a component index and the value
//	instance    the address of the prefab, and then as for spawn
//
// A pointer-free value is its bytes, padded to whole words. Any other is the
// address of a copy on the Go heap, which the log's managed list keeps alive.
package command

import (
	"fmt"
	"math/bits"
	"unsafe"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/prefab"
	"github.com/basalt/basalt/internal/store"
)

const (
	opSpawn = iota
	opDespawn
	opSet
	opRemove
	opParent
	opSend
	opSwitch
	opLink
	opUnlink
	opInstance

	opBits   = 8
	minWords = 128
	// offBit is added to a component index, for one that is to be switched off.
	offBit = 1 << 40
)

type log struct {
	words   []uint64 // the capacity is that of the arena block
	managed []unsafe.Pointer
}

func (l *log) reset() {
	clear(l.managed)
	l.words, l.managed = l.words[:0], l.managed[:0]
}

// block returns the arena block of words.
func (l *log) block() []byte {
	if cap(l.words) == 0 {
		return nil
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(l.words))), 8*cap(l.words))
}

// Buffer records commands, for one goroutine at a time.
type Buffer struct {
	log
	World *store.World
	queue *Queue
	place int // in queue.buffers
	// memory is the world's arena, or for a lane of a parallel pass the queue's own.
	memory *arena.Arena
	// playing is the log being played, from at on. Callbacks record into the
	// other, so values do not move while they are applied.
	playing log
	at      int
	// serial up to serialEnd are this buffer's to give to provisional handles.
	serial, serialEnd uint64
}

// Empty reports whether nothing waits to be played.
func (b *Buffer) Empty() bool { return len(b.words) == 0 && b.at == len(b.playing.words) }

// room returns the next n words, which count once commit is called.
func (b *Buffer) room(n int) []uint64 {
	if cap(b.words)-len(b.words) < n {
		b.grow(n)
	}
	return b.words[len(b.words):][:n]
}

func (b *Buffer) commit(n int) { b.words = b.words[:len(b.words)+n] }

// grow doubles the log until n more words fit. Its size then follows from what was
// recorded, whether that came command by command or was merged.
func (b *Buffer) grow(n int) {
	w := b.World
	w.CheckOpen()
	if w.Limit > 0 && b.memory == w.Arena {
		w.Workers.AwaitEarlier()
	} else if w.Limit > 0 && 8*int64(len(b.words)+n) > w.Limit {
		panic(w.Arena.Check(8 * int64(len(b.words)+n))) // it could never be merged
	}
	for cap(b.words)-len(b.words) < n {
		block, err := b.memory.Grow(b.block(), 8*max(minWords, 2*cap(b.words)))
		if err != nil {
			panic(err)
		}
		// Arena blocks are aligned.
		b.words = unsafe.Slice((*uint64)(unsafe.Pointer(&block[0])), len(block)/8)[:len(b.words)]
	}
}

func valueWords(c *store.Component) int {
	if !c.PointerFree {
		return 1
	}
	return (c.Size + 7) >> 3
}

func indexOf(v store.Value) uint64 {
	if v.Off {
		return uint64(v.Of.Index) + offBit
	}
	return uint64(v.Of.Index)
}

// valueIn returns the value that write put at the start of words.
func (b *Buffer) valueIn(index uint64, words []uint64) store.Value {
	c, off := b.World.Component(int(index&^offBit)), index >= offBit
	switch {
	case c.Size == 0:
		return store.Value{Of: c, Data: unsafe.Pointer(&b.at), Off: off} // any address will do
	case !c.PointerFree:
		return store.Value{Of: c, Data: *(*unsafe.Pointer)(unsafe.Pointer(&words[0])), Off: off}
	}
	return store.Value{Of: c, Data: unsafe.Pointer(&words[0]), Off: off}
}

// write copies a value to words, which are valueWords long.
func (b *Buffer) write(words []uint64, v store.Value) {
	c, p := v.Of, unsafe.Pointer(unsafe.SliceData(words))
	if !c.PointerFree {
		kept := c.Alloc(1)
		c.Copy(kept, v.Data, 1)
		b.managed = append(b.managed, kept)
		*(*uintptr)(p) = uintptr(kept)
	} else if c.Size > 0 {
		copy(c.Memory(p, 1), c.Memory(v.Data, 1))
	}
}

// claim makes the recorded values the holders of their buffers.
func (b *Buffer) claim(values []store.Value) {
	var few [8]store.Claim
	claims := few[:0]
	for _, v := range values {
		var err error
		if claims, err = b.World.ClaimBuffers(claims, v, nil, false); err != nil {
			panic(err)
		}
	}
	for _, v := range values {
		claims = v.Of.Install(v.Data, claims)
	}
}

// Spawn queues a spawn, of an instance of a prefab if there is one, and returns its
// provisional handle.
func (b *Buffer) Spawn(values []store.Value, of *prefab.Prefab) entity.Handle {
	n, bytesOnly := 2, of == nil
	if of != nil {
		n++
	}
	for i, v := range values {
		if !b.World.Owns(v.Of) {
			b.World.Foreign(v.Of)
		}
		for _, earlier := range values[:i] {
			if earlier.Of == v.Of {
				panic(fmt.Sprintf("ecs: %v is named twice; name each component once", v.Of.Go))
			}
		}
		n, bytesOnly = n+1+valueWords(v.Of), bytesOnly && v.Of.BytesOnly && !v.Off
	}
	words := b.room(n)
	if b.serial == b.serialEnd || b.serial < b.queue.base {
		b.serial, b.serialEnd = b.queue.takeSerials()
	}
	e := entity.Provisional | entity.Handle(b.serial)
	b.serial++
	words[0], words[1] = opSpawn|uint64(len(values))<<opBits, uint64(e)
	if of != nil {
		b.writeValues(words[3:], values)
		words[0], words[2] = words[0]+opInstance-opSpawn, uint64(uintptr(unsafe.Pointer(of)))
		b.managed = append(b.managed, unsafe.Pointer(of))
	} else if !bytesOnly {
		b.writeValues(words[2:], values)
	}
	for at, i := 2, 0; bytesOnly && i < len(values); i++ {
		c := values[i].Of
		words[at] = uint64(c.Index)
		store.CopyValue(unsafe.Add(unsafe.Pointer(&words[at]), min(8, 8*c.Size)), values[i].Data, uintptr(c.Size))
		at += 1 + valueWords(c)
	}
	b.commit(n)
	return e
}

func (b *Buffer) writeValues(words []uint64, values []store.Value) {
	var few [8]store.Value
	owning := few[:0]
	for _, v := range values {
		words[0] = indexOf(v)
		b.write(words[1:], v)
		if len(v.Of.Refs) > 0 {
			owning = append(owning, store.Value{Of: v.Of, Data: unsafe.Pointer(&words[1])})
		}
		words = words[1+valueWords(v.Of):]
	}
	b.claim(owning)
}

// Set queues adding or overwriting a value.
func (b *Buffer) Set(e entity.Handle, v store.Value) { b.withValue(opSet, e, v) }

// Send queues an event.
func (b *Buffer) Send(v store.Value) { b.withValue(opSend, 0, v) }

func (b *Buffer) withValue(op uint64, e entity.Handle, v store.Value) {
	if at := len(b.words); b.World.Owns(v.Of) && v.Of.BytesOnly && cap(b.words)-at > 2+valueWords(v.Of) {
		// The usual case makes no call.
		words := b.words[at : at+3]
		words[0], words[1] = op|indexOf(v)<<opBits, uint64(e)
		store.CopyValue(unsafe.Pointer(&words[2]), v.Data, uintptr(v.Of.Size))
		b.commit(2 + valueWords(v.Of))
		return
	}
	b.World.CheckValue(v)
	n := 2 + valueWords(v.Of)
	words := b.room(n)
	words[0], words[1] = op|indexOf(v)<<opBits, uint64(e)
	if b.write(words[2:], v); len(v.Of.Refs) > 0 {
		b.claim([]store.Value{{Of: v.Of, Data: unsafe.Pointer(&words[2])}})
	}
	b.commit(n)
}

func (b *Buffer) bare(header uint64, e entity.Handle) {
	words := b.room(2)
	words[0], words[1] = header, uint64(e)
	b.commit(2)
}

// Despawn queues a despawn.
func (b *Buffer) Despawn(e entity.Handle) { b.bare(opDespawn, e) }

// DespawnRows queues a despawn for each handle whose bit is set. The handles are
// scattered, so they are loaded in a loop of their own, where the misses overlap.
func (b *Buffer) DespawnRows(handles []entity.Handle, mask []uint64) {
	most := 0
	for i, word := range mask {
		most += bits.OnesCount64(word << max(0, 64*(i+1)-len(handles)))
	}
	words, n := b.room(2*most), 0
	for i, word := range mask {
		for ; word != 0; word &= word - 1 {
			if row := 64*i + bits.TrailingZeros64(word); row < len(handles) {
				words[n], words[n+1] = opDespawn, uint64(row)
				n += 2
			}
		}
	}
	for i := 1; i < n; i += 2 {
		words[i] = uint64(handles[words[i]])
	}
	b.commit(n)
}

// Remove queues removing a component.
func (b *Buffer) Remove(e entity.Handle, c *store.Component) {
	b.World.CheckValue(store.Value{Of: c})
	b.bare(opRemove|uint64(c.Index)<<opBits, e)
}

// SetParent queues a change of parent.
func (b *Buffer) SetParent(child, parent entity.Handle) {
	words := b.room(3)
	words[0], words[1], words[2] = opParent, uint64(child), uint64(parent)
	b.commit(3)
}

// Switch queues switching a component off or on.
func (b *Buffer) Switch(e entity.Handle, c *store.Component, off bool) {
	b.bare(opSwitch|indexOf(store.Value{Of: c, Off: off})<<opBits, e)
}

// Link queues a link with a value of its relation, or with no Data its end.
func (b *Buffer) Link(source, target entity.Handle, v store.Value) {
	b.World.CheckValue(v)
	op, n := uint64(opUnlink), 3
	if v.Data != nil {
		op, n = opLink, 3+valueWords(v.Of)
	}
	words := b.room(n)
	if words[0], words[1], words[2] = op|indexOf(v)<<opBits, uint64(source), uint64(target); n > 3 {
		b.write(words[3:], v)
	}
	b.commit(n)
}
