package spatial

import (
	"bytes"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/layout"
)

// Column holds a value for each entity of a grid, in cell order, so that
// neighbours' values are neighbours in memory. It carries a component into a
// search, or the results out.
type Column[T any] struct {
	values buffer[T]
	order  *order

	busy                     sync.Mutex // several systems may scatter one column
	runs                     []columnRun[T]
	stale                    atomic.Bool
	compare, gather, scatter func(start, end int)
	addends                  sync.Pool // for SumPairs
}

type columnRun[T any] struct {
	chunk ecs.Chunk
	rows  []T
	at    int
}

// NewColumn adds a column of a pointer-free type to g, which resizes and frees it.
func NewColumn[T, P any](g *Grid[P]) (*Column[T], error) {
	g.checkOpen()
	if err := layout.Of[T]().CheckPointerFree(); err != nil {
		return nil, fmt.Errorf("spatial: a column cannot hold pointers: %w", err)
	}
	c := &Column[T]{order: &g.order}
	if err := c.values.reserve(g.memory, g.capacity); err != nil {
		return nil, fmt.Errorf("spatial: a column of %d values: %w", g.capacity, err)
	}
	c.values.setLen(len(g.indices.items))
	g.columns = append(g.columns, &c.values)
	each := func(do func(r *columnRun[T])) func(start, end int) {
		return func(start, end int) {
			for i := start; i < end; i++ {
				do(&c.runs[i])
			}
		}
	}
	c.compare = each(func(r *columnRun[T]) {
		if !bytes.Equal(view[byte](r.chunk.Entities()), view[byte](g.unsorted.items[r.at:][:r.chunk.Len()])) {
			c.stale.Store(true)
		}
	})
	c.gather = each(func(r *columnRun[T]) { gather(c.values.items, g.indices.items[r.at:], r.rows) })
	c.scatter = each(func(r *columnRun[T]) { scatter(r.rows, g.indices.items[r.at:], c.values.items) })
	return c, nil
}

// Values returns the column, to read or write until the next Rebuild. Values
// start as zero. Rebuild neither moves nor clears them, so they do not follow
// their entities: clear them, or call [Column.Gather].
func (c *Column[T]) Values() []T {
	c.order.checkOpen()
	return c.values.items
}

// Gather copies a component of the grid's entities into the column, and returns
// [Column.Values]. The query must match the same entities in the same order as at
// the last Rebuild, so make no structural change in between. Gather panics if
// it does not, or if one lacks the component.
func (c *Column[T]) Gather(from ecs.Component[T]) []T {
	c.busy.Lock()
	defer c.busy.Unlock()
	c.findRows(from)
	c.share(c.gather)
	return c.values.items
}

// Scatter is the reverse of [Column.Gather]: it writes the column to a component.
func (c *Column[T]) Scatter(to ecs.Component[T]) {
	c.busy.Lock()
	defer c.busy.Unlock()
	c.findRows(to)
	for i := range c.runs {
		c.runs[i].rows = to.Write(c.runs[i].chunk)
	}
	c.share(c.scatter)
}

func (c *Column[T]) findRows(of ecs.Component[T]) {
	c.order.checkOpen()
	n := 0
	c.runs = c.runs[:0]
	for ch := range c.order.query.Chunks() {
		c.runs, n = append(c.runs, columnRun[T]{chunk: ch, at: n}), n+ch.Len()
	}
	if then := len(c.values.items); n != then {
		panic(fmt.Sprintf("spatial: the query has %d matches but the grid has %d; call Rebuild first", n, then))
	}
	if c.share(c.compare); c.stale.Swap(false) {
		panic("spatial: the query's matches have changed or moved since the grid was built; call Rebuild first")
	}
	for i := range c.runs {
		r := &c.runs[i]
		r.rows = present(of.Read(r.chunk), r.chunk)
	}
}

func (c *Column[T]) share(task func(start, end int)) {
	c.order.query.World().ParallelRange(len(c.runs), runsPerTask(len(c.runs), len(c.values.items)), task)
}

func gather[T any](sorted []T, indices []int32, rows []T) {
	for row, i := range indices[:len(rows)] {
		sorted[i] = rows[row]
	}
}

func scatter[T any](rows []T, indices []int32, sorted []T) {
	for row, i := range indices[:len(rows)] {
		rows[row] = sorted[i]
	}
}
