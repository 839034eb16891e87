package cluster

import (
	"fmt"
	"slices"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/leaves"
	"github.com/basalt/basalt/layout"
)

// ghostly is where a ghost is bound.
const ghostly = -1

// bound returns the tile that a live entity will be in.
func (t *tile) bound(e ecs.Entity) int {
	if to, leaving := t.leaving[e]; leaving {
		return to
	} else if t.ghost.Has(e) {
		return ghostly
	}
	return t.number
}

func (t *tile) parted(what string, a, b ecs.Entity) error {
	where := func(e ecs.Entity) string {
		if to := t.bound(e); to == ghostly {
			return fmt.Sprintf("%v, a ghost", e)
		} else if to != t.number {
			return fmt.Sprintf("%v, which moves to tile %d", e, to)
		}
		return fmt.Sprintf("%v, which stays", e)
	}
	return fmt.Errorf("%s would cross tiles: it ties %s, to %s; refer to an entity that can leave by its cluster.ID", what, where(a), where(b))
}

// checkCrossings refuses whatever would be lost when the ghosts end and the migrants leave. It marks the
// migrants that have links or are referred to.
func (t *tile) checkCrossings() error {
	if len(t.migrants) == 0 && t.ghosts.Count() == 0 {
		return nil
	}
	catalog := t.world.Catalog()
	for c := range t.ghosts.Chunks() {
		for _, e := range c.Entities() {
			if err := t.checkLinks(e, catalog.Relations); err != nil {
				return err
			}
			if parent := t.world.Parent(e); parent != 0 {
				return t.parted("a hierarchy", e, parent)
			}
			for child := range t.world.Children(e) {
				return t.parted("a hierarchy", child, e)
			}
		}
	}
	for _, e := range t.migrants {
		if err := t.checkLinks(e, catalog.Relations); err != nil {
			return err
		}
		for _, l := range catalog.Lattices {
			if l.Has(e) {
				return fmt.Errorf("%v moves to tile %d, but has a cell in this tile's lattice %s; remove it from that first", e, t.leaving[e], l.Name())
			}
		}
	}
	for _, r := range catalog.Components {
		if err := t.checkComponent(r); err != nil {
			return err
		}
	}
	for _, r := range catalog.Relations {
		if r.Len() > 0 && leaves.ReferencesOf(r.Layout()).Any() {
			return unchecked("a link of " + r.Name() + ", whose value holds an Entity,")
		}
	}
	for _, r := range catalog.Resources {
		if err := t.checkStaying("the resource", r.Name(), r.Layout(), r.Bytes); err != nil {
			return err
		}
	}
	for _, f := range catalog.Fields {
		if err := t.checkStaying("the field", f.Name(), f.Layout(), f.Read); err != nil {
			return err
		}
	}
	return nil
}

func unchecked(what string) error {
	return fmt.Errorf("%s cannot be checked for references across tiles; use a cluster.ID", what)
}

// checkStaying looks through values that belong to the tile, and not to an entity.
func (t *tile) checkStaying(kind, name string, of *layout.Type, read func() []byte) error {
	references := leaves.ReferencesOf(of)
	if !references.Any() {
		return nil
	} else if references.Pointers {
		return unchecked(kind + " " + name + " has both pointers and an Entity, so it")
	}
	for value := range slices.Chunk(read(), of.Size) {
		if e := references.Find(t.world, value, func(e ecs.Entity) bool { return t.bound(e) != t.number }); e != 0 {
			return fmt.Errorf("%s %s refers to %v, which is a ghost or moves to another tile; use its cluster.ID", kind, name, e)
		}
	}
	return nil
}

func (t *tile) checkLinks(e ecs.Entity, relations []ecs.RawRelation) (err error) {
	for _, r := range relations {
		if r.Len() == 0 {
			continue
		}
		check := func(other ecs.Entity) bool {
			if t.tied[e] = true; t.bound(other) != t.bound(e) || t.bound(e) == ghostly {
				err = t.parted("a link of "+r.Name(), e, other)
			} else if leaves.ReferencesOf(r.Layout()).BehindPointers {
				err = unchecked("a link of " + r.Name() + " has an Entity behind a pointer, so it")
			}
			return err == nil
		}
		r.From(e)(check)
		if r.To(e)(check); err != nil {
			return err
		}
	}
	return nil
}

func (t *tile) checkComponent(r ecs.Raw) error {
	references := leaves.ReferencesOf(r.Layout())
	if references.BehindPointers && slices.ContainsFunc(t.migrants, r.Has) {
		return unchecked(r.Name() + " has an Entity behind a pointer, so it")
	} else if !references.Any() {
		return nil
	}
	var holder ecs.Entity
	elsewhere := func(e ecs.Entity) bool {
		if _, leaving := t.leaving[e]; leaving {
			t.tied[e] = true
		}
		return t.bound(e) != t.bound(holder) && t.world.Alive(e)
	}
	for c := range t.residents.Chunks() {
		column := r.Read(c)
		if column == nil && r.Has(c.Entities()[0]) {
			return unchecked(r.Name() + " has both pointers and an Entity, so it")
		}
		for row := 0; row < c.Len() && column != nil; row++ {
			if holder = c.Entities()[row]; !r.Shared() && row > 0 {
				column = column[references.Size:]
			}
			if e := references.Find(t.world, column, elsewhere); e != 0 {
				return t.parted("an Entity in "+r.Name(), holder, e)
			}
		}
	}
	return nil
}
