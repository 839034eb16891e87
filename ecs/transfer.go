package ecs

import (
	"io"

	"github.com/basalt/basalt/internal/query"
	"github.com/basalt/basalt/internal/store"
	"github.com/basalt/basalt/internal/wire"
)

// Export writes the matches, with all their components, for [World.Import]. It is a
// read, and not a pass for [Changed]. To move a partition, export
// w.Query(w.Partitions().With(p)) and then despawn it.
//
// It fails if a match has a parent or child that is no match, since despawning
// would cross that edge, and for a type's sake as [World.Save] does.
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

// Import spawns the entities of an export, all or none, and returns their new handles
// by their old ones. It matches types as [World.Load] does, and reads no further than
// the export's end. Observers of OnAdd run once every entity is there.
//
// Hierarchies and switches are kept. Each [Entity] in a component, a [List] or a
// shared value is rewritten, to 0 if its entity was not exported. Those behind a
// managed value's pointers are not: rewrite them with the map. Nor is a type made from
// Entity, unless it is declared as [Entity] describes.
func (w *World) Import(src io.Reader) (map[Entity]Entity, error) {
	w.store.Structural("Import")
	return wire.Import[Entity](w.reader(), src)
}
