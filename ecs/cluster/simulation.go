package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"iter"
	"runtime"
	"slices"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/ranks"
	"github.com/basalt/basalt/layout"
)

// Config describes a simulation whose entities have positions of type P: two or three float32s or float64s.
type Config[P any] struct {
	// Min and Max are opposite corners of the space.
	Min, Max P
	// Periodic joins each side to the opposite one. Positions are then wrapped after each step.
	Periodic bool
	// Tiles is their number along x, y and z. Results depend on it. Have several for each core, with some
	// tens of thousands of entities in each.
	Tiles [3]int
	// Reach is how far beyond its sides a tile has ghosts, at most the width of a tile.
	Reach float64
	// Setup gets the handle of every type and adds the systems. It spawns nothing: use [Simulation.Change].
	// [ecs.World.OnClose] closes what it makes, such as a grid.
	// It is called again when a tile is loaded or comes to another process, so systems must keep
	// all that lasts from step to step in the world. They may be switched later, but not added or removed.
	Setup func(t *Tile[P]) error
	// Workers is the number of tiles that a process steps at once. 0 means one for each core.
	Workers int
	// World has options for each tile's world.
	World []ecs.Option
}

// Simulation is this process's share of the tiles. One goroutine at a time may use it.
//
// An entity moves to the tile that its position is in, however far that is, with all its components and
// switches. To the two worlds that is a despawn and a spawn. A tree goes where its root does. An entity with no
// position, or one that is not finite, stays. Links and Entity fields go along if both ends move together,
// and otherwise the step fails, as it does for a migrant with a cell in a lattice.
type Simulation[P any] struct{ engine engine }

// New returns a simulation with empty tiles.
func New[P any](p Process, config Config[P]) (*Simulation[P], error) {
	sim := &Simulation[P]{engine{group: p.join(), workers: cmp.Or(config.Workers, runtime.GOMAXPROCS(0))}}
	s := &sim.engine
	g, err := geometryOf(config)
	if err == nil {
		s.tiling, err = newTiling(g)
	}
	s.build = func(number int) (_ *tile, err error) {
		cores := min(max(1, s.workers*s.group.Size/s.count()), s.workers)
		t := newTile[P](s.tiling, number, append([]ecs.Option{ecs.WithWorkers(cores)}, config.World...))
		if err := ranks.Catch(func() error { return config.Setup(t) }); err != nil {
			return nil, errors.Join(err, t.World.Close())
		}
		t.tile.setUp, t.tile.public, t.tile.restores, t.tile.systems = true, t, t.World.Restores(), t.World.Stats().Systems
		return t.tile, nil
	}
	if err := s.start(err); err != nil {
		return nil, fmt.Errorf("cluster: %w", err)
	}
	return sim, nil
}

func geometryOf[P any](config Config[P]) (g geometry, err error) {
	g = geometry{Bits: 32, Tiles: config.Tiles, Periodic: config.Periodic, Reach: config.Reach}
	lane := layout.LaneOf[P]()
	if lane == layout.Float64 {
		g.Bits = 64
	}
	switch g.Dimensions = layout.Of[P]().Size * 8 / g.Bits; {
	case lane != layout.Float32 && lane != layout.Float64 || g.Dimensions < 2 || g.Dimensions > 3:
		return g, fmt.Errorf("a position must be two or three float32s or float64s, unlike %v", layout.Of[P]().Go)
	case config.Setup == nil:
		return g, errors.New("Config.Setup is nil")
	case config.Workers < 0 || config.Workers > 4096:
		return g, fmt.Errorf("Config.Workers is %d, and must be from 0 to 4096", config.Workers)
	}
	g.Min, g.Max = g.load(bytesOf([]P{config.Min})), g.load(bytesOf([]P{config.Max}))
	return g, nil
}

var errClosed = errors.New("the simulation is closed")

// do runs a call that leaves the tiles at different stages if it fails.
func (s *engine) do(call func() error) error {
	if s.broken == nil {
		s.broken = call()
	}
	return prefixed(s.broken)
}

func prefixed(err error) error {
	if err != nil {
		err = fmt.Errorf("cluster: %w", err)
	}
	return err
}

// Step updates each tile, and then moves entities, ghosts, borders and letters. A panic in a tile is
// returned as an error. After an error, every call fails with it until a [Simulation.Load].
func (sim *Simulation[P]) Step(dt float64) error {
	s := &sim.engine
	return s.do(func() error {
		if err := s.advance(ranks.Step, s.steps+1, func(t *tile) error { return t.world.Update(dt) }); err != nil {
			return err
		}
		return s.balanceByTime()
	})
}

// Change is [Simulation.Step] with a function in place of the update, such as one that spawns the first
// entities. It is called for several tiles at once. So that no process holds too much, let each tile spawn its own.
func (sim *Simulation[P]) Change(change func(t *Tile[P]) error) error {
	s := &sim.engine
	return s.do(func() error {
		if err := s.advance(ranks.Change, s.steps, func(t *tile) error {
			if err := change(t.public.(*Tile[P])); err != nil {
				return err
			}
			_, err := t.switched()
			return err
		}); err != nil {
			return err
		}
		return s.balanceBySize()
	})
}

// Tiles yields this process's tiles, in order, to read them or to set their resources. They are valid until the next
// Step, Change or Load. Which they are differs from run to run, but the first process always has tile 0.
func (sim *Simulation[P]) Tiles() iter.Seq[*Tile[P]] {
	return func(yield func(*Tile[P]) bool) {
		for _, t := range sim.engine.tiles {
			if !yield(t.public.(*Tile[P])) {
				return
			}
		}
	}
}

// Steps returns the number of steps made.
func (sim *Simulation[P]) Steps() uint64 { return sim.engine.steps }

// Restores counts the times that [Simulation.Load] has replaced the state.
func (sim *Simulation[P]) Restores() uint64 { return sim.engine.loads }

// Reduce computes a pointer-free value for each tile, several at once, and combines those of all
// processes in the order of the tiles. So each process gets the same result, and a floating-point sum has
// the same bits on any number of them.
func Reduce[T, P any](sim *Simulation[P], initial T, value func(t *Tile[P]) T, combine func(a, b T) T) (T, error) {
	s := &sim.engine
	if err := cmp.Or(s.broken, layout.Of[T]().CheckPointerFree()); err != nil {
		return initial, prefixed(err)
	}
	all, err := s.gatherTiles(ranks.Reduce, func(t *tile) ([]byte, error) { return bytesOf([]T{value(t.public.(*Tile[P]))}), nil })
	for _, data := range all {
		var v [1]T
		copy(bytesOf(v[:]), data)
		initial = combine(initial, v[0])
	}
	return initial, prefixed(err)
}

// Sum is [Reduce] by addition.
func Sum[T ecs.Number, P any](sim *Simulation[P], value func(t *Tile[P]) T) (T, error) {
	return Reduce(sim, 0, value, func(a, b T) T { return a + b })
}

// Checksum returns a hash of every tile's [ecs.World.Checksum].
func (sim *Simulation[P]) Checksum() (uint64, error) {
	return Reduce(sim, 0, func(t *Tile[P]) uint64 { return t.World.Checksum() }, func(sum, next uint64) uint64 {
		h := fnv.New64a()
		h.Write(le.AppendUint64(le.AppendUint64(nil, sum), next))
		return h.Sum64()
	})
}

// Save writes a checkpoint into a folder that all processes share. The one that was there stays until the new
// one is complete, whenever a process dies. The tiles need what [ecs.World.Save] does, as they do to move.
func (sim *Simulation[P]) Save(dir string) error {
	if s := &sim.engine; s.broken != nil {
		return prefixed(s.broken)
	} else if err := s.save(dir); err != nil {
		return fmt.Errorf("cluster: saving to %s: %w", dir, err)
	}
	return nil
}

// Load replaces all tiles with those of a checkpoint, which any number of processes may have written. After an
// error they are as they were. It wraps [io/fs.ErrNotExist] if the folder has no checkpoint.
func (sim *Simulation[P]) Load(dir string) error {
	if s := &sim.engine; s.broken == errClosed {
		return prefixed(errClosed)
	} else if err := s.load(dir); err != nil {
		return fmt.Errorf("cluster: loading %s: %w", dir, err)
	}
	return nil
}

// Stats describes one process's share of a simulation.
type Stats struct {
	// Tiles is how many it has now, with their Entities and, apart from those, Ghosts.
	Tiles, Entities, Ghosts int
	// Migrants counts the entities that have left its tiles, and TilesMoved the tiles that have left it.
	Migrants, TilesMoved uint64
	// Bytes and Messages count what it has sent to single other processes.
	Bytes, Messages uint64
}

// Stats returns this process's current figures.
func (sim *Simulation[P]) Stats() Stats {
	s := &sim.engine
	stats := Stats{Tiles: len(s.tiles), Migrants: s.migrated, TilesMoved: s.tilesMoved, Bytes: s.group.Bytes, Messages: s.group.Messages}
	for _, t := range s.tiles {
		ghosts := t.ghosts.Count()
		stats.Entities, stats.Ghosts, stats.Migrants = stats.Entities+t.world.Len()-ghosts, stats.Ghosts+ghosts, stats.Migrants+t.migrated
	}
	return stats
}

// Close closes this process's tiles. A second Close does nothing.
func (sim *Simulation[P]) Close() error {
	s := &sim.engine
	tiles := slices.Clone(s.tiles)
	s.hold(nil)
	s.broken = errClosed
	return prefixed(closeTiles(tiles))
}
