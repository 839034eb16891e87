package spatial

import (
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/columns"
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
//
// A system can declare a grid in [ecs.Reads] if it searches it, and in [ecs.Writes] if it
// rebuilds it, moves an entity in it, finds its pairs or writes its columns.
type Grid[P any] struct {
	external
	order
	position ecs.Component[P]
	x, y, z  axis
	rulers   [3]columns.Ruler

	// Cell c holds the indices from starts[c] up to starts[c+1]. One more cell,
	// after the real ones, holds the positions that are not finite.
	starts    buffer[int32]
	positions buffer[P]
	cellOfAll buffer[int32] // by index; after a Move, each entity's drift instead
	columns   []resizer
	capacity  int // that all the buffers with a value per entity have
	oddities

	// Many models never ask for the entities, so they are sorted on demand.
	entities     buffer[ecs.Entity]
	sortEntities sync.Once

	// drift is the furthest along any axis that an entity has moved from where it was sorted.
	drift float64
	moved bool

	sorter sorter[P]
	pairs  pairSearch[P]
}

type external = ecs.External

// order is what a column needs of its grid.
type order struct {
	query    *ecs.Query
	memory   *arena.Arena       // nil once closed
	unsorted buffer[ecs.Entity] // the matches, in the query's order
	indices  buffer[int32]      // of each of those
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
	g := &Grid[P]{external: q.World().NewExternal(), order: order{query: q}, position: position}
	if err := g.cut(config); err != nil {
		return nil, err
	}
	g.memory = arena.New(config.MemoryLimit)
	g.columns = []resizer{&g.indices, &g.unsorted, &g.entities, &g.positions, &g.cellOfAll}
	g.sorter.init(g)
	g.pairs.init(g)
	n := g.cells() + 2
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
	g.rulers = [3]columns.Ruler{g.x.finish(), g.y.finish(), g.z.finish()}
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

func (o *order) checkOpen() {
	if o.memory == nil {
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

// Move gives the entity at an index a new position in the grid, and returns that, wrapped. It
// keeps its index, and its component is not written. This is for models whose agents move one by
// one, each seeing those before it.
//
// Searches stay exact, and look as much further as any entity has moved since Rebuild. But
// [Grid.InCell] goes by the old positions, and [Grid.Pairs] panics. Move panics if the old
// position or the new one is not finite.
func (g *Grid[P]) Move(index int, to P) P {
	g.checkOpen()
	from := &g.positions.items[index]
	if !g.holds(&to) {
		to = g.wrapped(to)
	}
	step := math.Abs(g.x.shortest(get(&to, 0) - get(from, 0)))
	step = max(step, math.Abs(g.y.shortest(get(&to, 1)-get(from, 1))))
	if is3D(from) {
		step = max(step, math.Abs(g.z.shortest(get(&to, 2)-get(from, 2))))
	}
	if !(step <= math.MaxFloat64) && !(finite(load(from)) && finite(load(&to))) {
		panic(fmt.Sprintf("spatial: Move needs finite positions, not %v and %v; use Rebuild", *from, to))
	}
	if !g.moved {
		clear(g.cellOfAll.items)
		g.moved = true
	}
	// A drift is kept as a float32, rounded up.
	bits := &g.cellOfAll.items[index]
	drift := math.Float32bits(float32(float64(math.Float32frombits(uint32(*bits))) + step))
	*bits = int32(min(drift+1, math.Float32bits(float32(math.Inf(1)))))
	*from, g.drift = to, max(g.drift, float64(math.Float32frombits(uint32(*bits))))
	return to
}

func (g *Grid[P]) holds(p *P) bool {
	return g.x.holds(get(p, 0)) && g.y.holds(get(p, 1)) && (!is3D(p) || g.z.holds(get(p, 2)))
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
