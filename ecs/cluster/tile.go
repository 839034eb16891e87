package cluster

import (
	"fmt"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/layout"
)

// ID names an entity for life, in every tile, where an [ecs.Entity] lasts only while it stays in one. It is a
// component. An entity that gains it, also as a clone, is given a new value at once, whatever it came
// with. One that has a position and no ID gets one when the step ends. Do not change it. 0 means none.
type ID uint64

// Ghost is the tag of a copy of an entity that is near the tile but not in it. Queries skip ghosts unless they
// name this tag, as with [ecs.Optional]. They are replaced after every step, so writing to one has no lasting effect.
type Ghost struct{}

// Tile is a box of the space, with the world that holds its entities.
type Tile[P any] struct {
	World *ecs.World
	// Index numbers the tile, with x changing fastest. Mix it into the dice for anything that has no [ID].
	Index int
	// Min and Max are its corners. An entity belongs to it from Min up to, but without, Max. In a bounded
	// space, the outer tiles also have what lies beyond them.
	Min, Max P

	Position ecs.Component[P]
	ID       ecs.Component[ID]
	Ghost    ecs.Component[Ghost]

	tile *tile
}

// Mirror gives ghosts some components of their originals, with the switches. They always have the ID and the
// position, which in a periodic space is shifted to lie beside the tile. Call it in Config.Setup.
// It panics for a type with a pointer, an Entity, a Text or a List, or one with Init, Destroy or Clone.
func (t *Tile[P]) Mirror(components ...ecs.AnyComponent) { t.tile.mirror(components) }

// Find returns the tile's entity with an ID, or else a ghost of it, or else 0. It is a read of the ID component.
// The first call builds an index. If observers call it, make that first call in Config.Setup, or what they find
// among entities that are just coming or going depends on when the tile last moved.
func (t *Tile[P]) Find(id ID) ecs.Entity {
	index := t.tile.byID()
	if e := index.own[id]; e != 0 {
		return e
	}
	return index.ghosts[id]
}

func (*Tile[P]) isTile() {}

// ledger is the tile's own part of its world's state.
type ledger struct{ Tile, IDs uint64 }

// packed marks the entities in an export.
type packed struct{}

const idBits = 43 // below the number of the tile that gave it

func (id ID) birthplace() int { return int(id>>idBits) - 1 }

// tile is a Tile without its type.
type tile struct {
	*tiling
	world    *ecs.World
	public   interface{ isTile() } // its Tile
	number   int
	heart    box
	restores uint64
	cost     time.Duration // since the load was last evened out

	position, ghost ecs.Raw
	move            func(e ecs.Entity, to point)
	ids             ecs.Component[ID]
	packed          ecs.Component[packed]
	ledger          ecs.Resource[ledger]
	mirrored        []ecs.Raw
	borders         []*border
	mailboxes       []mailbox
	setUp           bool
	systems         []ecs.SystemStats // as Setup left them

	residents, ghosts, exported *ecs.Query
	arriving                    bool // so that IDs are kept
	found                       idIndex
	indexed                     sync.Once
	settled                     bool

	departures
	kinds   map[string]arrivalKind
	inbox   []parcel
	letters []letter // on their way out, and then in
	moves   []whereabouts
}

type idIndex struct{ own, ghosts map[ID]ecs.Entity }

// bytesOf views pointer-free values as their memory.
func bytesOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(*new(T))))
}

// lanesOf views a column of positions, which is aligned, as their numbers.
func lanesOf[L float32 | float64](column []byte) []L {
	return unsafe.Slice((*L)(unsafe.Pointer(unsafe.SliceData(column))), len(column)/int(unsafe.Sizeof(L(0))))
}

func positionOf[P any](g *geometry, p point) P {
	var position [1]P
	g.store(bytesOf(position[:]), p)
	return position[0]
}

func newTile[P any](g *tiling, number int, options []ecs.Option) *Tile[P] {
	w := ecs.NewWorld(append(slices.Clip(options), ecs.WithHidden[Ghost]())...)
	var hidden []ecs.Term // a new world has no other components
	for _, r := range w.Catalog().Components {
		if r.Layout() != layout.Of[Ghost]() {
			hidden = append(hidden, r)
		}
	}
	at := g.place(number)
	corner := func(by int) P {
		return positionOf[P](&g.geometry, point{g.edges[0][at[0]+by], g.edges[1][at[1]+by], g.edges[2][at[2]+by]})
	}
	// These names are in checkpoints.
	ecs.Define(w, ecs.Definition[ID]{Name: "cluster.ID"})
	ecs.Define(w, ecs.Definition[Ghost]{Name: "cluster.Ghost"})
	ecs.Define(w, ecs.Definition[ledger]{Name: "cluster.ledger"})
	pos, ids, ghost := ecs.ComponentOf[P](w), ecs.ComponentOf[ID](w), ecs.ComponentOf[Ghost](w)
	t := &tile{
		tiling: g, world: w, number: number, heart: g.heart(at), position: w.RawOf(pos), ghost: w.RawOf(ghost), ids: ids,
		packed: ecs.ComponentOf[packed](w), ledger: ecs.ResourceOf[ledger](w),
		move: func(e ecs.Entity, to point) { *pos.Get(e) = positionOf[P](&g.geometry, to) },
	}
	t.mirrored = []ecs.Raw{t.position, w.RawOf(ids)}
	all := ecs.Optional(hidden...)
	t.residents, t.ghosts, t.exported = w.Query(all), w.Query(ghost, all), w.Query(t.packed, all)
	t.ledger.Get().Tile = uint64(number)
	ids.OnAdd(t.name)
	ids.OnRemove(t.forget)
	return &Tile[P]{w, number, corner(0), corner(1), pos, ids, ghost, t}
}

func (t *tile) mirror(components []ecs.AnyComponent) {
	t.checkInSetup("Mirror")
	for _, c := range components {
		r := t.world.RawOf(c)
		if moreThanBytes(r) {
			panic(prefixed(errGhost(r)))
		}
		if r != t.ghost && !slices.Contains(t.mirrored, r) {
			t.mirrored = append(t.mirrored, r)
		}
	}
}

func errGhost(r ecs.Raw) error {
	return fmt.Errorf("a ghost cannot have a %v, which has a pointer, an Entity, a Text, a List, Init, Destroy or Clone", r.Layout().Go)
}

func (t *tile) checkInSetup(call string) {
	if t.setUp {
		panic("cluster: " + call + " belongs in Config.Setup")
	}
}

func (t *tile) name(e ecs.Entity, id *ID) {
	if !t.arriving {
		l := t.ledger.Get()
		l.IDs++
		*id = ID(uint64(t.number+1)<<idBits | l.IDs)
	}
	if t.found.own != nil {
		t.found.add(e, *id, t.ghost.Has(e))
	}
}

func (x *idIndex) add(e ecs.Entity, id ID, ghost bool) {
	if !ghost {
		x.own[id] = e
	} else if old := x.ghosts[id]; old == 0 || e < old { // it may be seen from two sides
		x.ghosts[id] = e
	}
}

func (t *tile) forget(e ecs.Entity, id *ID) {
	if t.found.own == nil && t.mailboxes == nil {
		return
	}
	if t.ghost.Has(e) {
		delete(t.found.ghosts, *id)
		return
	}
	delete(t.found.own, *id)
	if t.mailboxes == nil {
		return
	}
	if to, leaving := t.leaving[e]; leaving {
		t.moves = append(t.moves, whereabouts{*id, to})
	} else if id.birthplace() != t.number {
		t.moves = append(t.moves, whereabouts{*id, id.birthplace()}) // which needs no entry
	}
}

func (t *tile) eachOwnID(visit func(e ecs.Entity, id ID)) {
	for c := range t.residents.Chunks() {
		for i, id := range t.ids.Read(c) {
			visit(c.Entities()[i], id)
		}
	}
}

func (t *tile) byID() *idIndex {
	t.indexed.Do(t.buildIndex)
	return &t.found
}

// settleIndex builds a new index once more, since the first Find may have come from an observer in the midst of a change.
func (t *tile) settleIndex() {
	if t.found.own != nil && !t.settled {
		t.buildIndex()
		t.settled = true
	}
}

func (t *tile) buildIndex() {
	x := idIndex{map[ID]ecs.Entity{}, map[ID]ecs.Entity{}}
	for c := range t.ghosts.Chunks() {
		for i, id := range t.ids.Read(c) {
			x.add(c.Entities()[i], id, true)
		}
	}
	t.eachOwnID(func(e ecs.Entity, id ID) { x.add(e, id, false) })
	t.found = x
}
