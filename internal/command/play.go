package command

import (
	"cmp"
	"errors"
	"fmt"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/event"
	"github.com/basalt/basalt/internal/prefab"
	"github.com/basalt/basalt/internal/relation"
	"github.com/basalt/basalt/internal/store"
)

var errClosedPrefab = errors.New("ecs: a queued SpawnPrefab was skipped, as its prefab was closed meanwhile")

// advance reports whether there is a command at b.at, turning to the commands
// recorded meanwhile if need be.
func (b *Buffer) advance() bool {
	if b.at == len(b.playing.words) {
		b.playing.reset()
		b.log, b.playing, b.at = b.playing, b.log, 0
	}
	return b.at < len(b.playing.words)
}

// play applies commands until there are none. Each counts as played before it
// is applied, so that a callback's panic does not repeat it. A command that can
// never be applied is skipped, and the first is reported in refused.
func (b *Buffer) play(refused *error) error {
	w, q, prefetched := b.World, b.queue, 0
	for b.at < len(b.playing.words) || b.advance() {
		start := b.at
		words := b.playing.words[start:]
		arg, e := words[0]>>opBits, entity.Handle(words[1])
		if e >= entity.Provisional && uint8(words[0]) != opSpawn && uint8(words[0]) != opInstance {
			e = q.resolveNow(e)
		}
		b.at += 2
		var err error
		switch uint8(words[0]) {
		case opDespawn:
			if prefetched <= 0 && w.Large() {
				prefetched = b.prefetch(words)
			}
			prefetched--
			w.Despawn(e)
		case opSet:
			v := b.takeValue(arg)
			q.prepare(v)
			var alive bool
			if v.Off {
				alive, err = w.SetOff(e, v)
			} else {
				alive, err = w.Set(e, v)
			}
			if !alive {
				v.Of.DestroyValues(v.Data, 1)
			}
		case opRemove:
			_, err = w.Remove(e, w.Component(int(arg)))
		case opSpawn:
			if !b.playBytesSpawn(e, int(arg)) {
				err = b.playSpawn(e, int(arg), nil, refused)
			}
		case opInstance:
			b.at++
			err = b.playSpawn(e, int(arg), *(**prefab.Prefab)(unsafe.Pointer(&words[2])), refused)
		case opSwitch:
			w.Component(int(arg&^offBit)).SwitchEntity(e, arg < offBit)
		case opLink:
			b.at++
			v := b.takeValue(arg)
			q.prepare(v)
			_, err = v.Of.State.(*relation.Links).Link(e, q.resolveNow(entity.Handle(words[2])), v.Data)
		case opUnlink:
			b.at++
			w.Component(int(arg)).State.(*relation.Links).Unlink(e, q.resolveNow(entity.Handle(words[2])))
		case opSend:
			v := b.takeValue(arg)
			q.prepare(v)
			v.Of.State.(*event.Queue).Deliver(v.Data)
		case opParent:
			b.at++
			err = b.playParent(e, entity.Handle(words[2]), refused)
		}
		if err != nil {
			b.at = start
			return err
		}
	}
	return nil
}

// prefetch readies the cache for the despawns at the start of words, and returns how
// many there are, up to a batch.
func (b *Buffer) prefetch(words []uint64) (n int) {
	var handles [store.BatchSize / 2]entity.Handle
	for ; n < len(handles) && 2*n < len(words) && words[2*n] == opDespawn; n++ {
		handles[n] = entity.Handle(words[2*n+1])
	}
	if n > 4 { // else there is little to overlap
		b.World.PrefetchRows(handles[:n])
	}
	return n
}

func (b *Buffer) takeValue(index uint64) store.Value {
	v := b.valueIn(index, b.playing.words[b.at:])
	b.at += valueWords(v.Of)
	return v
}

// playBytesSpawn copies BytesOnly values straight from the log to a plain table with
// room, or does nothing and returns false.
func (b *Buffer) playBytesSpawn(provisional entity.Handle, count int) bool {
	w, words, end := b.World, b.playing.words[b.at:], 0
	var key store.Key
	for range count {
		c := w.Component(int(words[end] &^ offBit))
		if words[end] >= offBit || !c.BytesOnly || c.Kind == store.Shared {
			return false
		}
		key, end = key.With(c), end+1+(c.Size+7)>>3
	}
	ch := w.OpenTail(key)
	if ch == nil {
		return false
	}
	b.at += end
	for at := 0; at < end; {
		c := w.Component(int(words[at]))
		if at++; c.Size > 0 {
			c.Store(ch, ch.Len, unsafe.Pointer(&words[at]))
			at += (c.Size + 7) >> 3
		}
	}
	b.queue.noteSpawn(provisional, w.Occupy(ch))
	return true
}

func (b *Buffer) playSpawn(provisional entity.Handle, count int, of *prefab.Prefab, refused *error) (err error) {
	q := b.queue
	if cap(q.values) < count {
		q.values = make([]store.Value, 2*count)
	}
	values, words, at := q.values[:count], b.playing.words, b.at
	for i := range values {
		v := b.valueIn(words[at], words[at+1:])
		at += 1 + valueWords(v.Of)
		q.prepare(v)
		values[i] = v
	}
	b.at = at
	if of != nil && of.Closed {
		*refused = cmp.Or(*refused, errClosedPrefab)
		destroy(values)
		return nil
	}
	// Noted first, since an observer may use the handle, or panic.
	q.noteSpawn(provisional, b.World.Index.Next())
	if of != nil {
		_, err = b.World.Instantiate(store.Order{Template: &of.Template, N: 1, Overrides: values, Given: true})
	} else {
		_, err = b.World.SpawnWith(values)
	}
	if err != nil {
		q.noteSpawn(provisional, 0)
	}
	return err
}

func (b *Buffer) playParent(child, parent entity.Handle, refused *error) error {
	resolved := b.queue.resolveNow(parent)
	if resolved == 0 && parent != 0 {
		return nil
	}
	_, err := b.World.Tree.SetParent(child, resolved)
	if !errors.Is(err, store.ErrCycle) {
		return err
	}
	if *refused == nil {
		*refused = fmt.Errorf("%w: a queued SetParent was skipped", err)
	}
	return nil
}

// prepare readies a recorded value for the store.
func (q *Queue) prepare(v store.Value) {
	if !v.Of.BytesOnly {
		q.rewrite(v)
	}
}

// rewrite resolves the value's provisional handles and lets go of its buffers.
func (q *Queue) rewrite(v store.Value) {
	v.Of.EachHandle(v.Data, func(e *entity.Handle) { *e = q.resolveNow(*e) })
	for _, f := range v.Of.Refs {
		v.Of.World.Heap.Release(*f.In(v.Data))
	}
}
