package ecs

import (
	"errors"
	"fmt"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/store"
	"github.com/basalt/basalt/simd"
)

// SetEnabled switches e's component on or off, and reports whether e has it.
// Queries match as if a component that is off were absent; everything else
// ignores the switch. No row moves, so this is a write, allowed inside loops, and
// not a structural change. On a tag, it makes a per-entity mark.
//
// A loop may or may not notice a switch made during it in a row that it has yet to
// reach.
func (c Component[T]) SetEnabled(e Entity, on bool) bool { return setEnabled(c.view, e, on) }

func setEnabled(v *store.View, e Entity, on bool) bool {
	if isWritable(v) && v.Of.Quiet() {
		if col, row := v.Cell(entity.Handle(e)); col != nil && col.Off != nil {
			if word, bit := &col.Off.Mask[row>>6], uint64(1)<<(row&63); on {
				*word &^= bit
			} else {
				*word |= bit
			}
			return true
		}
	}
	return writable(v, "SetEnabled").Of.SwitchEntity(entity.Handle(e), on)
}

// SetChunkEnabled is [Component.SetEnabled] for every entity of a chunk.
func (c Component[T]) SetChunkEnabled(ch Chunk, on bool) bool {
	if ch.column(writable(c.view, "SetChunkEnabled")) == nil {
		return false
	}
	c.view.Of.Switch(ch.chunk, ch.start, ch.Len(), !on)
	return true
}

// SetEnabledRows switches the component on in the rows of a chunk that the mask marks, and off
// in the others. It reports whether the chunk has the component.
func (c Component[T]) SetEnabledRows(ch Chunk, on simd.Mask) bool {
	if ch.column(writable(c.view, "SetEnabledRows")) == nil {
		return false
	}
	c.view.Of.SwitchRows(store.Stretch{Chunk: ch.chunk, Start: ch.start, Len: ch.Len()}, maskFor("SetEnabledRows", on, ch.Len()))
	return true
}

// Off returns the value with its component switched off, for a spawn or for [Commands.Set]. It
// panics for a shared component, which has no switch.
func (v Value) Off() Value {
	if v.value.Off = true; v.value.Of != nil && v.value.Of.Kind == store.Shared {
		panic(errSharedSwitch)
	}
	return v
}

var errSharedSwitch = errors.New("ecs: a shared component has no switch")

// StartsOff names components for [World.Archetype] whose entities are spawned with them switched off.
func StartsOff(components ...Term) Term { return clause{"StartsOff", components} }

// SetEnabled queues [Component.SetEnabled].
func (c *Commands) SetEnabled(e Entity, component AnyComponent, on bool) {
	of := memberComponent(c.buffer.World, component)
	if of.Kind == store.Shared {
		panic(errSharedSwitch)
	}
	c.buffer.Switch(entity.Handle(e), of, !on)
}

// Enabled reports whether e is alive and has the component switched on.
func (c Component[T]) Enabled(e Entity) bool {
	ch, row := open(c.view).World.Locate(entity.Handle(e))
	c.view.Touch(false)
	return ch != nil && c.view.Data(ch) != nil && !c.view.Column(ch).IsOff(row)
}

// GatherOff marks the places of the entities that have the component switched off, and returns the
// words at the start of buffer that it used. It is quick if the component was never switched.
func (c Component[T]) GatherOff(entities []Entity, buffer simd.Mask) simd.Mask {
	open(c.view).Touch(false)
	off := maskFor("GatherOff", buffer, len(entities))
	c.view.Of.MarkOff(off, handlesOf(entities))
	return off
}

// EnabledRows marks the rows of a chunk in which the component is switched on, and
// returns the words at the start of buffer that
// it used. See also [Query.Masked].
func (c Component[T]) EnabledRows(ch Chunk, buffer simd.Mask) simd.Mask {
	return enabledRows(c.view, ch, buffer)
}

func maskFor(call string, buffer simd.Mask, rows int) simd.Mask {
	words := (rows + 63) / 64
	if len(buffer) < words {
		panic(fmt.Sprintf("ecs: %s needs a buffer of %d words for %d rows, not %d", call, words, rows, len(buffer)))
	}
	return buffer[:words]
}

func enabledRows(v *store.View, ch Chunk, buffer simd.Mask) simd.Mask {
	col := ch.column(v)
	v.Touch(false)
	mask := maskFor("EnabledRows", buffer, ch.Len())
	if col == nil {
		clear(mask)
		return mask
	}
	first, shift := ch.start/64, uint(ch.start%64)
	for i := range mask {
		var off uint64
		if col.Off != nil {
			off = col.Off.Mask[first+i] >> shift
			if shift > 0 && first+i+1 < len(col.Off.Mask) {
				off |= col.Off.Mask[first+i+1] << (64 - shift)
			}
		}
		mask[i] = ^off
	}
	if rest := ch.Len() % 64; rest > 0 {
		mask[len(mask)-1] &= 1<<rest - 1
	}
	return mask
}
