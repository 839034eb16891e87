package store

import (
	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/pool"
	"github.com/basalt/basalt/internal/race"
)

// Mask has a bit for each row of a chunk. Bits past its end are clear.
type Mask [MaxRows / 64]uint64

// Switches says which rows of a chunk have a component switched off.
type Switches struct {
	Mask
	// Stamp is the Toggled clock when a row was last switched, or 0.
	Stamp uint64
}

// IsOff reports whether a row is switched off.
func (col *Column) IsOff(row int) bool {
	return col.Off != nil && col.Off.Mask[row>>6]>>(row&63)&1 != 0
}

// MarkOff sets the bits of the entities in which c is off, and clears the others.
func (c *Component) MarkOff(marks []uint64, handles []entity.Handle) {
	if clear(marks); !c.switched.Load() {
		return
	}
	for i, e := range handles {
		if col, row := c.ReadOnly.Cell(e); col != nil && col.IsOff(int(row)) {
			marks[i/64] |= 1 << (i % 64)
		}
	}
}

func (col *Column) setOff(row int, off bool) {
	if off {
		if col.Off == nil {
			col.Off = new(Switches)
		}
		col.Off.Mask[row>>6] |= 1 << (row & 63)
	} else if col.Off != nil {
		col.Off.Mask[row>>6] &^= 1 << (row & 63)
	}
}

func (col *Column) copyOff(to int, src *Column, from, n int) {
	for i := 0; i < n && (col.Off != nil || src.Off != nil); i++ {
		col.setOff(to+i, src.IsOff(from+i))
	}
}

// Switch turns n rows of a chunk that has the component off or on. It is a
// write, not a structural change.
func (c *Component) Switch(ch *Chunk, start, n int, off bool) {
	c.AwaitReaders()
	c.Stamp(ch)
	col := c.Column(ch)
	if col.Off == nil {
		if !off {
			return
		}
		c.markSwitched()
		col.Off = new(Switches)
	}
	for end := start + n; start < end; {
		count := min(end-start, 64-start&63)
		rows := ^uint64(0) >> (64 - count) << (start & 63)
		if word := &col.Off.Mask[start>>6]; off && *word&rows != rows || !off && *word&rows != 0 {
			if *word &^= rows; off {
				*word |= rows
			}
			col.Off.Stamp = c.Toggled.own
		}
		start += count
	}
}

// SwitchEntity is Switch for one entity, and reports whether it has the component.
func (c *Component) SwitchEntity(e entity.Handle, on bool) bool {
	ch, row := c.World.Locate(e)
	if ch == nil || c.Data(ch) == nil {
		return false
	}
	c.Switch(ch, row, 1, !on)
	return true
}

// Quiet reports whether switching needs no stamp and no waiting.
func (c *Component) Quiet() bool { return c.Clock|c.Toggled.own|uint64(c.Writer) == 0 && !race.Enabled }

// Cell returns an entity's column and row, or nil if it lacks the component.
func (v *View) Cell(e entity.Handle) (*Column, uintptr) {
	return lookUp(e, v.Records, v.Bias, v.Columns)
}

// SwitchRows switches the rows that are marked in on, from their start, on and the others off.
func (c *Component) SwitchRows(s Stretch, on []uint64) {
	c.AwaitReaders()
	c.Stamp(s.Chunk)
	col := c.Column(s.Chunk)
	for done := 0; done < s.Len; {
		at := s.Start + done
		count := min(s.Len-done, 64-at&63, 64-done&63)
		rows := ^uint64(0) >> (64 - count) << (at & 63)
		off := ^(on[done>>6] >> (done & 63)) << (at & 63) & rows
		if done += count; col.Off == nil && off != 0 {
			c.markSwitched()
			col.Off = new(Switches)
		}
		if col.Off != nil && col.Off.Mask[at>>6]&rows != off {
			col.Off.Mask[at>>6], col.Off.Stamp = col.Off.Mask[at>>6]&^rows|off, c.Toggled.own
		}
	}
}

// switchOff switches off, in new rows, those of the values that ask for it.
func switchOff(values []Value, s Stretch) {
	for _, v := range values {
		if v.Off {
			v.Of.Switch(s.Chunk, s.Start, s.Len, true)
		}
	}
}

// ToggledAt returns the Stamp of c's switches in any chunk.
func (c *Component) ToggledAt(ch *Chunk) uint64 {
	if c.Data(ch) == nil || c.Column(ch).Off == nil {
		return 0
	}
	return c.Column(ch).Off.Stamp
}

// Switched reports whether any row of the component was ever switched off.
func (c *Component) Switched() bool { return c.switched.Load() }

// The bits of World.filters.
const (
	switching   = 1 << iota // some component is Switched
	sharedStage             // Stage is set
)

// MayFilter reports whether a query must look at switches, or wait for them.
func (w *World) MayFilter() bool { return w.filters.Load() != 0 }

// ShareStage sets Stage, or with nil ends the stage.
func (w *World) ShareStage(job *pool.Job) {
	if w.Stage = job; job != nil {
		w.filters.Or(sharedStage)
	} else {
		w.filters.And(^sharedStage)
	}
}

// AwaitReaders waits, in a shared stage, for the systems before c's writer. Any of them may
// be matching by c without having declared it.
func (c *Component) AwaitReaders() {
	if c.Writer > 0 {
		c.World.Stage.Await(c.Writer - 1)
	}
}

// AwaitSwitches waits, in a shared stage, until the systems before the caller's can no
// longer switch c. A later system waits in AwaitReaders.
func (c *Component) AwaitSwitches() {
	if w := c.World; c.Writer > 0 && !w.Stage.Done(c.Writer) && w.Workers.TaskIn(w.Stage) >= c.Writer {
		w.Stage.Await(c.Writer)
	}
}

func (c *Component) markSwitched() {
	if c.switched.Load() {
		return
	}
	c.World.mu.Lock()
	defer c.World.mu.Unlock()
	c.switched.Store(true)
	c.World.filters.Or(switching)
	c.reclassify()
}
