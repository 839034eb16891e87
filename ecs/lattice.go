package ecs

import (
	"iter"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/lattice"
	"github.com/basalt/basalt/internal/space"
	"github.com/basalt/basalt/internal/store"
	"github.com/basalt/basalt/simd"
)

// Lattice is the handle of a space in which entities have cells. Snapshots, checkpoints, exports
// and checksums include it.
//
// Placing moves no row, so it is a write to the lattice and not a structural change. An entity
// leaves its cell when it is despawned. A clone, and an instance of a prefab, starts with none.
type Lattice struct{ places *lattice.Places }

// LatticeOption is a rule for [LatticeOf].
type LatticeOption struct{ many bool }

// ManyToACell lets a cell hold any number of entities, and not just one.
func ManyToACell() LatticeOption { return LatticeOption{many: true} }

// LatticeOf returns the world's lattice that is named by the pointer-free type T. It takes 8 bytes
// for each cell, and 16 for each entity of the world.
//
// The first call sets the space and the options, which no restore or load changes. A later one, as
// in a fork, may give the zero Space and no options, and panics if it gives others.
func LatticeOf[T any](w *World, s Space, options ...LatticeOption) Lattice {
	many := false
	for _, option := range options {
		many = many || option.many
	}
	return Lattice{must(lattice.Of(w.store, typeOf[T](), space.Shape(s), many))}
}

func (l Lattice) storage() *store.View {
	if l.places == nil {
		return nil
	}
	return &l.places.Of.View
}

func (l Lattice) use(write bool) *lattice.Places {
	open(l.storage()).Touch(write)
	return l.places
}

// Name returns the name of the lattice's type, as in [Definition].
func (l Lattice) Name() string { return open(l.storage()).Of.Label() }

// Space returns the lattice's space.
func (l Lattice) Space() Space {
	open(l.storage())
	return Space(l.places.Shape)
}

// Len returns the number of entities on the lattice.
func (l Lattice) Len() int { return l.use(false).Count() }

// Place puts an entity in a cell, or moves it there. It returns false, and changes nothing, if the
// entity is dead, the cell is outside a bounded space, or another entity has it to itself.
func (l Lattice) Place(e Entity, c Cell) bool {
	return must(l.use(true).Place(entity.Handle(e), space.Cell(c)))
}

// Remove takes an entity off the lattice, and reports whether it was on it.
func (l Lattice) Remove(e Entity) bool {
	on := l.use(true).CellOf(entity.Handle(e)) >= 0
	if on {
		l.places.Leave(entity.Handle(e))
	}
	return on
}

// Cell returns an entity's cell. It is [Nowhere] if it has none.
func (l Lattice) Cell(e Entity) Cell { return l.cellAt(l.use(false).CellOf(entity.Handle(e))) }

// Has reports whether an entity has a cell.
func (l Lattice) Has(e Entity) bool { return l.use(false).CellOf(entity.Handle(e)) >= 0 }

func (l Lattice) cellAt(index int) Cell {
	if index < 0 {
		return Nowhere()
	}
	return Cell(l.places.Cell(index))
}

// At returns the entity that came to a cell last, or 0 if it is empty.
func (l Lattice) At(c Cell) Entity { return Entity(l.use(false).First(space.Cell(c))) }

// RandomEmpty returns an empty cell, each as likely as any other, or [Nowhere] if there is none.
func (l Lattice) RandomEmpty(dice simd.Dice, id uint64) Cell {
	return l.cellAt(l.use(false).RandomEmpty(dice, id))
}

// In yields the entities that are in a cell when the loop starts, the last to come first.
// The loop may move and despawn them.
func (l Lattice) In(c Cell) iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		var few [32]entity.Handle
		for _, e := range l.use(false).AppendIn(few[:0], l.places.Index(space.Cell(c))) {
			if !yield(Entity(e)) {
				return
			}
		}
	}
}

// Around is [Lattice.In] for each cell of [Space.Around].
func (l Lattice) Around(centre Cell, hood Neighbourhood) iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		var few [64]entity.Handle
		for _, e := range l.use(false).AppendAround(few[:0], space.Cell(centre), hood.cells) {
			if !yield(Entity(e)) {
				return
			}
		}
	}
}
