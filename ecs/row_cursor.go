package ecs

import (
	"fmt"
	"unsafe"

	"github.com/basalt/basalt/internal/query"
	"github.com/basalt/basalt/internal/race"
	"github.com/basalt/basalt/internal/store"
)

type rowCursor struct {
	cursor query.Cursor
	query  *query.Query
	lease  *store.Lease
	// visitor is 0 unless the loop writes a component that has an index.
	visitor store.Visitor
}

func (r *rowCursor) open(q *Query) {
	if r.query, r.lease = &q.query, q.query.World.HoldRows(); r.lease == nil {
		r.lease = q.query.World.NewLease()
	}
	q.query.BeginFilter(true)
	r.cursor.Open(&q.query, true)
}

func (r *rowCursor) close() {
	if !r.lease.Ended() {
		if r.query.EndFilter(true); r.visitor != 0 {
			r.query.World.EndVisits(r.visitor)
		}
		r.query.World.ReleaseRows()
	}
}

// next returns the entities of the next run, or closes the cursor.
func (r *rowCursor) next() []Entity {
	r.lease.Check()
	if !r.cursor.Step() && !r.cursor.Next() {
		r.close()
		return nil
	}
	return r.chunk().Entities()
}

func (r *rowCursor) chunk() Chunk { return Chunk{r.cursor.Chunk, r.cursor.Start, r.cursor.End} }

// strip is a column of a run. An absent one is nil, and keeps no bit of an address.
type strip struct {
	first unsafe.Pointer
	keep  uintptr
}

// at masks the address because that is cheaper than a branch, and because the
// compiler takes a pointer plus an offset never to be nil.
func (s strip) at(row int, size uintptr) unsafe.Pointer {
	return unsafe.Pointer((uintptr(s.first) + uintptr(row)*size) &^ ^s.keep)
}

func (r *rowCursor) strip(v *store.View) strip {
	col := r.chunk().column(v)
	if v.Touch(true); col != nil {
		if v.Clock != 0 || race.Enabled && v.Writes() {
			if col.Stamp = v.Clock; v.Of.Followed() {
				r.visitor = v.Of.Visit(r.visitor, r.cursor.Chunk)
			}
		}
		return strip{v.Of.At(col.Data, r.cursor.Start), ^uintptr(0)}
	}
	if !r.query.MayLack(v.Of) {
		panic(fmt.Sprintf("ecs: a row loop reads %v, which a match of its query lacks; add it to the query, in Optional if need be", v.Of.Go))
	}
	return strip{}
}
