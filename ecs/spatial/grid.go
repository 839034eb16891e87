package spatial

import (
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/ecs"
)

// Config describes the space that a [Grid] covers.
type Config[P any] struct {
	// Min and Max are opposite corners of the space.
	Min, Max P
	// CellSize is the side of a cell. The usual search radius is a good choice. A
	// periodic grid adjusts it on each axis, so that whole cells fill the space.
	CellSize float64
	// Periodic joins each side of the space to the opposite one.
	Periodic bool
	// MemoryLimit is the most bytes that the grid and its columns may take, or 0
	// for no limit. The world's limit does not count them.
	MemoryLimit int64
}

// maxCells keeps the table of cells within 4 GiB, and its length within an int32.
const maxCells = 1 << 30

// Grid is a search index over positions of type P, which is any type made of two
// or three float32s or float64s. Distances are computed in float64. Its memory is
// not garbage collected: call [Grid.Close].
type Grid[P any] struct {
	query    *ecs.Query
	position ecs.Component[P]
	x, y, z  axis
	memory   *arena.Arena // nil once closed

	// Cell c holds the indices from starts[c] up to starts[c+1]. One more cell,
	// after the real ones, holds the positions that are not finite.
	starts    buffer[int32]
	indices   buffer[int32] // of each match, in the query's order
	positions buffer[P]
	columns   []resizer
	capacity  int // that all the buffers with a value per entity have

	// Many models never ask for the entities, so they are sorted on demand.
	unsorted, entities buffer[ecs.Entity]
	sortEntities       sync.Once

	pairs pairSearch[P]
}

// New returns an empty grid for the matches of q, all of which must have the
// position component. q may have no [ecs.Changed] term. A grid has at most 2³⁰ cells, of 4 bytes each. The error for
// one that is too large wraps [arena.ErrOutOfMemory].
func New[P any](q *ecs.Query, position ecs.Component[P], config Config[P]) (*Grid[P], error) {
	if err := checkPosition[P](); err != nil {
		return nil, err
	}
	if q.WatchesChanges() {
		return nil, errors.New("spatial: a grid needs all of a query's matches each time, so the query cannot have a Changed term")
	}
	if config.MemoryLimit < 0 {
		return nil, fmt.Errorf("spatial: the memory limit %d is negative", config.MemoryLimit)
	}
	g := &Grid[P]{query: q, position: position}
	if err := g.cut(config); err != nil {
		return nil, err
	}
	g.memory = arena.New(config.MemoryLimit)
	g.columns = []resizer{&g.indices, &g.unsorted, &g.entities, &g.positions, &g.pairs.cellsAlongX}
	g.pairs.init(g)
	n := g.cells() + 3 // see Rebuild
	if err := g.starts.reserve(g.memory, n); err != nil {
		g.Close()
		return nil, fmt.Errorf("spatial: a grid of %d cells: %w", g.cells(), err)
	}
	g.starts.items = g.starts.items[:n]
	return g, nil
}

func (g *Grid[P]) cut(config Config[P]) error {
	if !(config.CellSize > 0) || math.IsInf(config.CellSize, 0) {
		return fmt.Errorf("spatial: the cell size is %v, but must be positive and finite", config.CellSize)
	}
	g.x.min, g.y.min, g.z.min = load(&config.Min)
	g.x.max, g.y.max, g.z.max = load(&config.Max)
	axes := []*axis{&g.x, &g.y, &g.z}
	if !is3D(&config.Min) {
		axes, g.z = axes[:2], axis{max: 1, width: 1, cells: 1}
	}
	total := 1.0
	for _, a := range axes {
		size := a.max - a.min
		if !(size > 0) || math.IsInf(size+size, 0) {
			return fmt.Errorf("spatial: the space from %v to %v must have a positive, finite size on every axis", config.Min, config.Max)
		}
		cells := max(1, math.Ceil(size/config.CellSize))
		if a.width = config.CellSize; config.Periodic {
			cells = max(1, math.Floor(size/config.CellSize))
			a.width, a.period = size/cells, size
		}
		if total *= cells; total > maxCells {
			return fmt.Errorf("spatial: a cell size of %v makes more than %d cells; use larger ones: %w", config.CellSize, maxCells, arena.ErrOutOfMemory)
		}
		a.cells = int(cells)
	}
	return nil
}

func (g *Grid[P]) cells() int { return g.x.cells * g.y.cells * g.z.cells }

// Close frees the grid and its columns. A second Close does nothing, and any
// other call after it panics. The error is always nil.
func (g *Grid[P]) Close() error {
	memory := g.memory
	if *g = (Grid[P]{}); memory == nil {
		return nil
	}
	return memory.Close()
}

func (g *Grid[P]) checkOpen() {
	if g.memory == nil {
		panic("spatial: the grid is closed, or was not made by New")
	}
}

// Entities returns the entities in cell order. The slice is valid until the next
// Rebuild; do not modify it.
func (g *Grid[P]) Entities() []ecs.Entity {
	g.checkOpen()
	g.sortEntities.Do(func() { gather(g.entities.items, g.indices.items, g.unsorted.items) })
	return g.entities.items
}

// Positions is [Grid.Entities] for their positions, wrapped if the grid is periodic.
func (g *Grid[P]) Positions() []P {
	g.checkOpen()
	return g.positions.items
}

// Rebuild reads the positions afresh. If memory runs out, the grid is as it was.
func (g *Grid[P]) Rebuild() error {
	g.checkOpen()
	n := 0
	for c := range g.query.Chunks() {
		n += len(present(g.position.Read(c), c))
	}
	if err := g.resize(n); err != nil {
		return fmt.Errorf("spatial: a grid of %d entities: %w", n, err)
	}

	// A counting sort. Cell c is counted at c+2, so that the running sum leaves
	// its start at c+1, which placing its entities moves on to the start of c+1.
	starts, rest, strays := g.starts.items, g.indices.items, false
	clear(starts)
	for c := range g.query.Chunks() {
		strays = g.locate(rest, g.position.Read(c)) || strays
		copy(g.unsorted.items[n-len(rest):], c.Entities())
		rest = rest[c.Len():]
	}
	rank(g.indices.items, starts)
	rest = g.indices.items
	for c := range g.query.Chunks() {
		gather(g.positions.items, rest, g.position.Read(c))
		rest = rest[c.Len():]
	}
	if strays && g.x.period > 0 {
		for i, p := range g.positions.items {
			g.positions.items[i] = g.wrapped(p)
		}
	}
	g.sortEntities = sync.Once{}
	return nil
}

// present returns a chunk's column, which must exist.
func present[T any](column []T, c ecs.Chunk) []T {
	if len(column) != c.Len() {
		panic(fmt.Sprintf("spatial: a match of the grid's query has no %T; add the component to the query", *new(T)))
	}
	return column
}

// resizer is a buffer of any type.
type resizer interface {
	reserve(a *arena.Arena, n int) error
	setLen(n int)
}

func (b *buffer[T]) setLen(n int) { b.items = b.items[:n] }

func (g *Grid[P]) resize(n int) error {
	if n > g.capacity {
		capacity := n + min(n/8, math.MaxInt32-n)
		for _, c := range g.columns {
			if err := c.reserve(g.memory, capacity); err != nil {
				return err
			}
		}
		g.capacity = capacity
	}
	for _, c := range g.columns {
		c.setLen(n)
	}
	return nil
}

// locate stores the cell of each position, and reports whether any is outside the space.
func (g *Grid[P]) locate(cells []int32, positions []P) (strays bool) {
	for i := range positions {
		p := &positions[i]
		x, y := get(p, 0), get(p, 1)
		if !g.x.holds(x) || !g.y.holds(y) || is3D(p) && !g.z.holds(get(p, 2)) {
			cells[i], strays = int32(g.cellOf(g.wrapped(*p))), true
			continue
		}
		row := g.y.cellInside(y)
		if is3D(p) {
			row += g.z.cellInside(get(p, 2)) * g.y.cells
		}
		cells[i] = int32(row*g.x.cells + g.x.cellInside(x))
	}
	return strays
}

// rank replaces each cell by an index in cell order, and fills in the starts.
func rank(cells, starts []int32) {
	for _, c := range cells {
		starts[c+2]++
	}
	var sum int32
	for c, count := range starts {
		sum += count
		starts[c] = sum
	}
	for i, c := range cells {
		cells[i] = starts[c+1]
		starts[c+1]++
	}
}

func (g *Grid[P]) wrapped(p P) P {
	// Rounding to float32 can land on Max, which a second turn takes to Min.
	for range 2 {
		if x, y, z := load(&p); finite(x, y, z) {
			store(&p, g.x.wrap(x), g.y.wrap(y), g.z.wrap(z))
		}
	}
	return p
}

func (g *Grid[P]) cellOf(wrapped P) int {
	x, y, z := load(&wrapped)
	if !finite(x, y, z) {
		return g.cells()
	}
	return (g.z.cell(z)*g.y.cells+g.y.cell(y))*g.x.cells + g.x.cell(x)
}
