package store

import (
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/invariants"
	"github.com/basalt/basalt/internal/race"
)

// Column is a component's entry for one chunk.
type Column struct {
	Data  unsafe.Pointer // nil if the chunk lacks the component
	Stamp uint64         // the Clock at the last write
	Off   *Switches      // nil if no row was ever switched off
}

// View is all that a typed handle needs to go from an entity to its value, in
// one place, because each further load costs Get a tenth of its speed. The
// world keeps it fresh.
type View struct {
	// Clock is what a write stamps. It is 0, and nothing is stamped, in a
	// read-only view and while no query watches the component.
	Clock uint64
	// Bias is subtracted from record + handle to give a slot in Columns.
	Bias    uint64
	Records []uint64 // nil once the world is closed
	Columns []Column
	Base    int // the id of the chunk at Columns[0]
	World   *World
	Of      *Component
	// Assignable means that overwriting a value takes nothing but an assignment.
	Assignable bool
	// HasBuffers means that a value holds a Text or List.
	HasBuffers bool
}

// Column returns the entry for a chunk that has the component.
func (v *View) Column(ch *Chunk) *Column { return &v.Columns[ch.ID-v.Base] }

// Data returns the component's block in a chunk, or nil if it has none.
func (v *View) Data(ch *Chunk) unsafe.Pointer {
	if i := ch.ID - v.Base; uint(i) < uint(len(v.Columns)) {
		return v.Columns[i].Data
	}
	return nil
}

// Find returns the entry of e's chunk, or nil if e is dead or lacks the component.
func (v *View) Find(e entity.Handle) *Column {
	if v.Records == nil {
		panic(ErrClosed)
	}
	col, _ := lookUp(e, v.Records, v.Bias, v.Columns)
	return col
}

// lookUp returns e's entry and row, or nil. Package entity explains why a handle that
// is not live falls outside the columns. Get in package ecs spells this out to be
// inlined, and the model test holds the two together.
func lookUp(e entity.Handle, records []uint64, bias uint64, columns []Column) (*Column, uintptr) {
	if uint(uint32(e)) < uint(len(records)) {
		slot := records[uint32(e)] + uint64(e) - bias
		if i := slot >> RowBits; i < uint64(len(columns)) && columns[i].Data != nil {
			return &columns[i], uintptr(slot & RowMask)
		}
	}
	return nil, 0
}

// Stamp records a write to a chunk that has the component.
func (v *View) Stamp(ch *Chunk) {
	if v.Clock != 0 || race.Enabled && v.Writes() {
		v.Column(ch).Stamp = v.Clock
	}
}

// Writes reports whether v is the writing view.
func (v *View) Writes() bool { return v == &v.Of.View }

// Touch lets a debug build vet a read, or a write if v is the writing view.
func (v *View) Touch(write bool) {
	if invariants.Debug && v.World.Access != nil {
		v.World.Access(v.Of, write && v.Writes())
	}
}
