package ecs

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/field"
	"github.com/basalt/basalt/internal/jsonvalue"
	"github.com/basalt/basalt/internal/lattice"
	"github.com/basalt/basalt/internal/prefab"
	"github.com/basalt/basalt/internal/relation"
	"github.com/basalt/basalt/internal/resource"
	"github.com/basalt/basalt/internal/store"
	"github.com/basalt/basalt/layout"
)

// Catalog has a world's handles, for tools that do not know its types. Each list is in the order of the names.
type Catalog struct {
	Components []Raw // shared ones too
	Resources  []RawResource
	Relations  []RawRelation
	Lattices   []Lattice
	Fields     []RawField
}

// Catalog returns the handles of the types that the world has so far.
func (w *World) Catalog() (all Catalog) {
	w.store.CheckOpen()
	byName := func(a, b *store.Component) int { return cmp.Compare(a.Label(), b.Label()) }
	for _, c := range slices.SortedStableFunc(slices.Values(w.store.Components()), byName) {
		switch state := c.State.(type) {
		case *resource.Cell:
			if _, made := state.Values(); made > 0 {
				all.Resources = append(all.Resources, RawResource{&c.View})
			}
		case *relation.Links:
			all.Relations = append(all.Relations, RawRelation{&c.View})
		case *lattice.Places:
			if state.Len() > 0 {
				all.Lattices = append(all.Lattices, Lattice{state})
			}
		case *field.Cells:
			if state.Len() > 0 {
				all.Fields = append(all.Fields, RawField{&c.View})
			}
		default:
			if r, ok := w.Raw(ComponentID(c.Index)); ok {
				all.Components = append(all.Components, r)
			}
		}
	}
	return all
}

func stateOf[S store.State](v *store.View, write bool) S {
	open(v).Touch(write)
	return v.Of.State.(S)
}

// RawResource is the handle of a resource whose type is not known at compile time.
type RawResource struct{ view *store.View }

// Name returns the name of the resource's type, as in [Definition].
func (r RawResource) Name() string { return open(r.view).Of.Label() }

// Layout describes the bytes of the value.
func (r RawResource) Layout() *layout.Type { return open(r.view).Of.Type.Type }

// Bytes returns the value's memory, for reading, or nil if the type holds pointers.
func (r RawResource) Bytes() []byte {
	if cell := stateOf[*resource.Cell](r.view, false); r.view.Of.PointerFree {
		return r.view.Of.Memory(cell.Value, 1)
	}
	return nil
}

// JSON returns the value as [Raw.JSON] would.
func (r RawResource) JSON() ([]byte, error) {
	cell := stateOf[*resource.Cell](r.view, false)
	return jsonvalue.Codec{Type: r.view.Of.Type}.Append(nil, cell.Value)
}

// SetJSON changes the fields that the text names, as a write through [Resource.Get] would. It fails
// if the type holds pointers. After an error nothing has changed.
func (r RawResource) SetJSON(text []byte) error {
	cell := stateOf[*resource.Cell](r.view, true)
	if !r.view.Of.PointerFree {
		return fmt.Errorf("ecs: the resource %v holds pointers; use its typed handle", r.view.Of.Go)
	}
	return prefab.Overwrite(r.view.Of, cell.Value, text)
}

// RawRelation is the handle of a relation whose type is not known at compile time.
type RawRelation struct{ view *store.View }

// Name returns the name of the relation's type, as in [Definition].
func (r RawRelation) Name() string { return open(r.view).Of.Label() }

// Layout describes the bytes of a link's value.
func (r RawRelation) Layout() *layout.Type { return open(r.view).Of.Type.Type }

// Len returns the number of links.
func (r RawRelation) Len() int { return stateOf[*relation.Links](r.view, false).Len() }

// From is [Relation.From] without the values.
func (r RawRelation) From(source Entity) iter.Seq[Entity] { return r.others(source, relation.Out) }

// To is [Relation.To] without the values.
func (r RawRelation) To(target Entity) iter.Seq[Entity] { return r.others(target, relation.In) }

func (r RawRelation) others(e Entity, side relation.Side) iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		links := stateOf[*relation.Links](r.view, false)
		if !links.Live(entity.Handle(e)) {
			return
		}
		self, version := false, links.Version
		for other := range links.Others(entity.Handle(e), side) {
			if self && Entity(other) == e { // a link to itself is on both sides
				continue
			}
			more := yield(Entity(other))
			if links.Version != version {
				panic(relation.ErrChanged)
			} else if !more {
				return
			}
			self = self || Entity(other) == e
		}
	}
}

// JSON returns a link's value as [Raw.JSON] would, or nil if there is no such link.
func (r RawRelation) JSON(source, target Entity) ([]byte, error) {
	value := stateOf[*relation.Links](r.view, false).Data(entity.Handle(source), entity.Handle(target))
	if value == nil {
		return nil, nil
	}
	return jsonvalue.Codec{Type: r.view.Of.Type}.Append(nil, value)
}

// RawField is the handle of a field whose type is not known at compile time.
type RawField struct{ view *store.View }

// Name returns the name of the field's type, as in [Definition].
func (f RawField) Name() string { return open(f.view).Of.Label() }

// Layout describes the bytes of a cell's value.
func (f RawField) Layout() *layout.Type { return open(f.view).Of.Type.Type }

// Space returns the field's space.
func (f RawField) Space() Space { return Space(stateOf[*field.Cells](f.view, false).Shape) }

// Read is [Field.Read] for the memory of the values.
func (f RawField) Read() []byte { return stateOf[*field.Cells](f.view, false).Bytes }
