package ecs

import (
	"fmt"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/prefab"
	"github.com/basalt/basalt/internal/store"
)

// Prefab is a template for an entity with its descendants, links and switches. It is no entity
// itself and no part of the world's state, so no query matches it and it outlasts a reset.
//
// Each instance owns its values: each [Text] and [List] is copied, and a type's Clone function
// is called. An Entity field or link that leads to an entity of the prefab leads to that of the
// instance. Any other is kept as it is, and so is one in a shared value or behind a pointer.
// But a dead handle that the spawn itself gives out becomes 0, and a link to it is left out.
type Prefab struct{ prefab *prefab.Prefab }

// NewPrefab returns a prefab of an entity and its descendants as they are now, with the links
// that [World.Clone] would give them. It fails if e is dead, or for a type's sake as
// [World.Snapshot] does.
func (w *World) NewPrefab(e Entity) (*Prefab, error) {
	if w.store.Structural("NewPrefab"); !w.Alive(e) {
		return nil, fmt.Errorf("ecs: NewPrefab needs a live entity, not %v", e)
	}
	p, err := w.prefabs.Capture(entity.Handle(e), false)
	if err != nil {
		return nil, err
	}
	return &Prefab{p}, nil
}

func (p *Prefab) template() *store.Template {
	if p == nil || p.prefab == nil || p.prefab.Closed {
		panic("ecs: the prefab is nil or closed; is its name in the file?")
	}
	return &p.prefab.Template
}

// Spawn makes an instance and returns its root. The values replace those of the root, or are
// added to it, and are stored as [World.Spawn] stores them. Observers run once all is there.
func (p *Prefab) Spawn(overrides ...Value) Entity {
	order := store.Order{Template: p.template(), N: 1, Overrides: lendAll(overrides), Given: true}
	p.prefab.World.Structural("Spawn")
	return Entity(must(p.prefab.World.Instantiate(order)))
}

// SpawnN makes n instances, or none if there is not the memory for all. Each root gets a copy
// of the overrides, as in [Component.AddAll]. init, unless it is nil, is then called in order
// with the runs of the roots, to give each values of its own.
func (p *Prefab) SpawnN(n int, init func(roots Chunk), overrides ...Value) error {
	order := store.Order{Template: p.template(), N: n, Overrides: lendAll(overrides)}
	if p.prefab.World.Structural("SpawnN"); n < 0 {
		return fmt.Errorf("ecs: SpawnN(%d): the count cannot be negative", n)
	}
	if init != nil {
		order.Init = func(ch *store.Chunk, start, end int) { init(Chunk{ch, start, end}) }
	}
	_, err := p.prefab.World.Instantiate(order)
	return err
}

// Close destroys the prefab's values. Its instances stay. Closing the world closes it too.
func (p *Prefab) Close() {
	if !p.prefab.Closed {
		p.prefab.World.Structural("closing a prefab")
		p.prefab.Close()
	}
}

// SpawnPrefab queues [Prefab.Spawn], and returns a provisional handle for the root.
func (c *Commands) SpawnPrefab(p *Prefab, overrides ...Value) Entity {
	if p.template(); p.prefab.World != c.buffer.World {
		panic("ecs: SpawnPrefab was given a prefab of another world")
	}
	return Entity(c.buffer.Spawn(lendAll(overrides), p.prefab))
}

// CloneTree is [World.Clone] for an entity with its descendants. Entity fields and links that
// lead into the tree lead into the copy, as in a [Prefab].
func (w *World) CloneTree(e Entity) Entity {
	if w.store.Structural("CloneTree"); !w.Alive(e) {
		return 0
	}
	p := must(w.prefabs.Capture(entity.Handle(e), true))
	defer p.Close()
	return Entity(must(w.store.Instantiate(store.Order{Template: &p.Template, N: 1, Parent: entity.Handle(w.Parent(e))})))
}
