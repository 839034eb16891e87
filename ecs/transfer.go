package ecs

import (
	"io"

	"github.com/basalt/basalt/internal/query"
	"github.com/basalt/basalt/internal/relation"
	"github.com/basalt/basalt/internal/store"
	"github.com/basalt/basalt/internal/wire"
)

// Export writes the matches, with all their components, for [World.Import]. It is a
// read, and not a pass for [Changed]. To move a partition, export
// w.Query(w.Partitions().With(p)) and then despawn it.
//
// It fails if a match has a parent or child that is no match, since despawning
// would cross that edge, and for a type's sake as [World.Save] does. It keeps the links
// between matches, and leaves out those that [Query.CutLinks] reports.
func (q *Query) Export(dst io.Writer) error {
	w := q.query.World
	w.Hold()
	defer w.Release()
	var rows []store.Stretch
	var c query.Cursor
	for c.Open(&q.query, false); c.Next(); {
		rows = append(rows, store.Stretch{Chunk: c.Chunk, Start: c.Start, Len: c.End - c.Start})
	}
	return wire.Export(dst, w, rows)
}

// CutLink names a link that an export leaves out.
type CutLink struct {
	// Relation is the name of the relation's type, as in [Definition].
	Relation       string
	Source, Target Entity
}

// CutLinks returns the links that [Query.Export] leaves out: those between a match and an
// entity that is none. To make them again after an import, keep them with the export.
func (q *Query) CutLinks() (cut []CutLink) {
	w := q.query.World
	w.Hold()
	defer w.Release()
	for _, r := range relation.All(w) {
		r.Of.Touch(false)
		var c query.Cursor
		for c.Open(&q.query, false); r.InUse() && c.Next(); {
			for _, e := range c.Chunk.Handles[c.Start:c.End] {
				for side := relation.Out; side <= relation.In && r.Live(e); side++ {
					for _, other := range r.List(e, side) {
						if ends := [...]Entity{Entity(e), Entity(other)}; !q.query.Matches(w.Locate(other)) {
							cut = append(cut, CutLink{r.Of.Label(), ends[side], ends[relation.In-side]})
						}
					}
				}
			}
		}
	}
	return cut
}

// Import spawns the entities of an export, all or none, and returns their new handles
// by their old ones. It matches types as [World.Load] does, and reads no further than
// the export's end. Observers of OnAdd run once every entity is there.
//
// Hierarchies, links and switches are kept. Each [Entity] in a component, a [List] or a
// shared value is rewritten, to 0 if its entity was not exported. Those behind a
// managed value's pointers are not: rewrite them with the map. Nor is a type made from
// Entity, unless it is declared as [Entity] describes.
func (w *World) Import(src io.Reader) (map[Entity]Entity, error) {
	w.store.Structural("Import")
	return wire.Import[Entity](w.reader(), src)
}
