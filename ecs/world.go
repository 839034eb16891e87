package ecs

import (
	"fmt"
	"slices"
	"sync"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/internal/command"
	"github.com/basalt/basalt/internal/digest"
	"github.com/basalt/basalt/internal/pool"
	"github.com/basalt/basalt/internal/prefab"
	"github.com/basalt/basalt/internal/schedule"
	"github.com/basalt/basalt/internal/schema"
	"github.com/basalt/basalt/internal/store"
)

// World holds entities, their components and the systems that update them. Its
// memory is not garbage collected: call [World.Close].
type World struct {
	store    *store.World
	queue    command.Queue
	commands Commands
	workers  pool.Pool
	schedule schedule.Schedule
	config   config
	restores uint64
	prefabs  prefab.Library
	hidden   []*store.Component
	onUpdate hooks[func()]
	onClose  hooks[func()]
	tracers  hooks[Tracer]

	dropped    []string // see DroppedFields
	queryNames sync.Map
	locals     sync.Map // by type
}

// Option configures a new [World].
type Option func(*config)

type config struct {
	limit       int64
	workers     int
	incremental bool
	hidden      *[]*schema.Type // not a slice, which would change what can be done with an Option
}

// WithMemoryLimit limits the world's off-heap memory to a number of bytes. 0,
// the default, is no limit.
func WithMemoryLimit(bytes int64) Option {
	if bytes < 0 {
		panic(fmt.Sprintf("ecs: WithMemoryLimit(%d): the limit cannot be negative", bytes))
	}
	return func(c *config) { c.limit = bytes }
}

// WithIncrementalSnapshots makes [World.Snapshot], [World.Restore] and [History] copy only the chunks'
// columns that differ between the world and the snapshot, with the same results. A column counts as
// written once Get, Set, Write or a row loop has reached it, so read through [Component.ReadOnly].
//
// In return, a pointer or slice from before a snapshot or restore must not be written after it, which
// -tags basalt_debug checks. These are still copied whole: components with pointers, a [Text], a [List],
// Clone or Destroy; hierarchies, links, lattices, fields and resources.
func WithIncrementalSnapshots() Option { return func(c *config) { c.incremental = true } }

// WithHidden makes every query skip the entities that have the component T, unless it names T. So
// Query(pos) leaves them out, Query(pos, t) finds only them, and Query(pos, Optional(t)) finds all.
// Nothing else treats them differently.
func WithHidden[T any]() Option {
	return func(c *config) { c.hidden = new(append(slices.Clip(*c.hidden), typeOf[T]())) }
}

const maxWorkers = 4096

// WithWorkers sets how many goroutines, the caller among them, share parallel
// passes and systems: at most 4,096. 0, the default, is GOMAXPROCS. Results do
// not depend on it.
func WithWorkers(n int) Option {
	if n < 0 || n > maxWorkers {
		panic(fmt.Sprintf("ecs: WithWorkers(%d): the number must be from 0 to %d", n, maxWorkers))
	}
	return func(c *config) { c.workers = n }
}

// NewWorld returns an empty world. It takes no off-heap memory and starts no
// goroutine until it needs one.
func NewWorld(options ...Option) *World {
	return newWorld(config{hidden: new([]*schema.Type)}, options)
}

func newWorld(c config, options []Option) *World {
	w := &World{config: c}
	for _, option := range options {
		option(&w.config)
	}
	w.store = store.New(arena.New(w.config.limit), w.config.limit, &w.workers, rowLoopFile)
	if w.config.incremental {
		w.store.TrackWrites()
	}
	w.queue.Init(w.store)
	w.prefabs.World = w.store
	w.commands.buffer = &w.queue.Main
	w.workers.Resize(w.config.workers)
	w.schedule.World, w.schedule.Commands, w.schedule.Workers = w.store, &w.queue, &w.workers
	for _, t := range *w.config.hidden {
		w.hidden = append(w.hidden, w.store.Register(t, store.PerEntity))
	}
	return w
}

// Close tears down the systems, last added first, runs the destructor of every
// value, stops the workers and frees the memory. Observers are not told. A second
// Close does nothing.
func (w *World) Close() (err error) {
	if w.store.Closed() {
		return nil
	}
	w.betweenUpdates("Close")
	defer w.queue.Forget()
	defer func() { err = w.store.Close() }()
	defer w.prefabs.Close()
	defer w.queue.Discard()
	defer w.workers.Stop()
	defer w.callOnClose()
	w.schedule.RemoveAll()
	return nil
}

// betweenUpdates vets a structural call that even a system may not make.
func (w *World) betweenUpdates(call string) {
	w.store.Structural(call)
	w.checkNotUpdating(call)
	w.store.CheckAttached(call)
}

func (w *World) checkNotUpdating(call string) {
	if w.schedule.Updating {
		panic("ecs: " + call + " was called during Update; call it between updates")
	}
}

// Len returns the number of live entities.
func (w *World) Len() int {
	w.store.CheckOpen()
	return w.store.Index.Live
}

// Reset despawns every entity, drops queued commands and events, and sets
// [World.Steps] to 0. Component handles, queries, systems, observers and
// resources stay. No entity from before is alive afterwards.
func (w *World) Reset() {
	w.betweenUpdates("Reset")
	defer w.queue.Discard() // what observers have queued meanwhile
	defer w.store.Reset()
	w.queue.Discard()
}

// Shrink returns the memory that live entities do not need to the operating
// system, reservations included. It keeps 8 bytes for each index up to the highest that is alive. It may change which ids are handed out next, so
// runs that must agree call it at the same point.
func (w *World) Shrink() {
	w.store.Structural("Shrink")
	w.store.CheckAttached("Shrink")
	w.queue.Shrink()
	w.store.Shrink()
}

// Checksum returns a hash of the entities, in iteration order, with their
// components, and of the links, lattices, fields, resources, events and chunk values. It is the same on
// every platform, and ignores padding, addresses and which NaN a NaN is. It
// follows the pointers of managed values. It is a read, and is not cryptographic.
func (w *World) Checksum() uint64 {
	w.store.HoldToCopy()
	defer w.store.ReleaseCopy()
	return digest.World(w.store)
}

// must turns running out of memory into a panic, for calls with no error result.
func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}
