package cluster

import (
	"bytes"
	"maps"
	"slices"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/leaves"
)

// A tile packs its migrants and all ghosts, those of the migrants too, right after its update. Its rows
// are in the cache then, and one exchange is enough.

// departures is what a tile is sending in this step.
type departures struct {
	edge     []ecs.Entity       // those with a position outside the heart
	migrants []ecs.Entity       // roots before their descendants
	leaving  map[ecs.Entity]int // their tiles
	tied     map[ecs.Entity]bool
	outbox   map[int]*outgoing // by tile
	migrated uint64

	rows   []int32
	images []image
	slab   []byte
}

func (t *tile) depart() error {
	if t.outbox == nil {
		t.outbox, t.leaving, t.tied = map[int]*outgoing{}, map[ecs.Entity]int{}, map[ecs.Entity]bool{}
	}
	defer clear(t.leaving)
	defer clear(t.tied)
	for _, o := range t.outbox {
		o.reset()
	}
	if i := slices.IndexFunc(t.mirrored, moreThanBytes); i >= 0 && t.Reach > 0 { // Define may follow Mirror
		return errGhost(t.mirrored[i])
	}
	t.findEdge()
	t.findMigrants()
	if err := t.checkCrossings(); err != nil {
		return err
	}
	t.ghosts.Despawn()
	t.redirectDeliveries()
	if t.Reach > 0 {
		t.packGhosts()
	}
	if err := t.packMigrants(); err != nil {
		return err
	}
	for i, b := range t.borders {
		b.pack(t, i)
	}
	maps.DeleteFunc(t.outbox, func(_ int, o *outgoing) bool { return len(o.seal()) == 0 })
	return nil
}

func (t *tile) to(tile int) *outgoing {
	o := t.outbox[tile]
	if o == nil {
		o = new(outgoing)
		t.outbox[tile] = o
	}
	return o
}

// findEdge also gives an ID to each entity with a position that lacks one.
func (t *tile) findEdge() {
	var unnamed []ecs.Entity
	t.edge = t.edge[:0]
	for c := range t.residents.Chunks() {
		positions, entities := t.position.Read(c), c.Entities()
		if positions != nil && t.ids.Read(c) == nil {
			unnamed = append(unnamed, entities...)
		}
		if t.Bits == 32 {
			t.rows = outside(t.rows[:0], lanesOf[float32](positions), t.Dimensions, t.heart)
		} else {
			t.rows = outside(t.rows[:0], lanesOf[float64](positions), t.Dimensions, t.heart)
		}
		for _, row := range t.rows {
			t.edge = append(t.edge, entities[row])
		}
	}
	for _, e := range unnamed {
		t.ids.Set(e, 0)
	}
}

func (t *tile) pointOf(e ecs.Entity) (p point, ok bool) {
	position := t.position.Bytes(e)
	if position == nil {
		return p, false
	}
	p = t.load(position)
	return p, p.finite()
}

// findMigrants wraps the positions of roots, and lists those that are in another tile, with their trees.
func (t *tile) findMigrants() {
	t.migrants = t.migrants[:0]
	for _, e := range t.edge {
		p, ok := t.pointOf(e)
		if !ok {
			continue
		}
		wrapped := t.wrap(p)
		to := t.index(t.locate(wrapped))
		if to == t.number && wrapped == p || t.world.Parent(e) != 0 {
			continue
		}
		if wrapped != p {
			t.move(e, wrapped)
		}
		if to != t.number {
			t.migrants, t.leaving[e] = append(t.migrants, e), to
		}
		for below := range t.world.Descendants(e) {
			if to != t.number {
				t.migrants, t.leaving[below], t.tied[e], t.tied[below] = append(t.migrants, below), to, true, true
			}
			if q, ok := t.pointOf(below); ok {
				if t.heart.holds(q) {
					t.edge = append(t.edge, below) // the loop does not reach it
				}
				if wrapped != p {
					t.move(below, point{q[0] + (wrapped[0] - p[0]), q[1] + (wrapped[1] - p[1]), q[2] + (wrapped[2] - p[2])})
				}
			}
		}
	}
}

func (t *tile) packGhosts() {
	for _, e := range t.edge {
		p, ok := t.pointOf(e)
		if !ok {
			continue
		}
		home, leaving := t.leaving[e]
		if !leaving {
			home = t.number
		}
		t.images = t.appendImages(t.images[:0], t.wrap(p))
		for _, im := range t.images {
			if im.tile != home || t.lapsApart(im.point, p) {
				b := t.to(im.tile).add(e, t.mirrored, t.ghost)
				t.store(b.columns[0][len(b.columns[0])-t.Dimensions*t.Bits/8:], im.point)
			}
		}
	}
}

func moreThanBytes(r ecs.Raw) bool {
	return r.HasLifecycle() || !leaves.ReferencesOf(r.Layout()).BytesOnly()
}

// packMigrants sends as columns those that are only their bytes. The rest go in an export for each tile.
func (t *tile) packMigrants() error {
	var exports map[int][]ecs.Entity
	for _, e := range t.migrants {
		to, components := t.leaving[e], t.world.Components(e)
		if t.tied[e] || slices.ContainsFunc(components, moreThanBytes) {
			if exports == nil {
				exports = map[int][]ecs.Entity{}
			}
			exports[to] = append(exports[to], e)
		} else {
			t.to(to).add(e, components)
			t.world.Despawn(e)
		}
	}
	t.migrated += uint64(len(t.migrants))
	for _, to := range slices.Sorted(maps.Keys(exports)) {
		for _, e := range exports[to] {
			t.packed.Set(e, packed{})
		}
		var export bytes.Buffer
		if err := t.exported.Export(&export); err != nil {
			return err
		}
		t.to(to).section(exportSection, export.Bytes())
		t.exported.Despawn()
	}
	return nil
}
