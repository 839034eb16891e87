package replica

import (
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/spatial"
)

// See adds entities to the view of the next [Peer.Send], which forgets it again. Dead ones and repeats
// are ignored.
func (p *Peer) See(entities ...ecs.Entity) { p.view = append(p.view, entities...) }

// SeeQuery is [Peer.See] for the matches of a query.
func (p *Peer) SeeQuery(q *ecs.Query) {
	if q.World() != p.world {
		panic("replica: SeeQuery was given a query of another world than the server's")
	}
	for c := range q.Chunks() {
		p.See(c.Entities()...)
	}
}

// SeeBox is [Peer.See] for the entities that [spatial.Grid.InBox] finds.
func SeeBox[P any](p *Peer, grid *spatial.Grid[P], lo, hi P) {
	entities := grid.Entities()
	for i := range grid.InBox(lo, hi) {
		p.view = append(p.view, entities[i])
	}
}

// SeeRadius is [Peer.See] for the entities that [spatial.Grid.InRadius] finds.
func SeeRadius[P any](p *Peer, grid *spatial.Grid[P], centre P, radius float64) {
	entities := grid.Entities()
	for i := range grid.InRadius(centre, radius) {
		p.view = append(p.view, entities[i])
	}
}
