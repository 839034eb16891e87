package ecs

import (
	"fmt"

	"github.com/basalt/basalt/internal/command"
	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/invariants"
	"github.com/basalt/basalt/simd"
)

// Commands records changes, inside a loop or anywhere else, to be applied in
// order at the next sync point: [World.Flush], the start of [World.Update], or
// the end of a stage of systems. A command for an entity that is dead by then
// does nothing.
//
// One goroutine at a time may use a Commands. A system has its own in [Step], and
// [Query.ParallelCommands] gives one to each worker.
type Commands struct {
	buffer *command.Buffer
	lanes  lanes
}

// Commands returns the world's own Commands, for code outside systems and for
// observers. A system that shares its stage with others must not use them.
func (w *World) Commands() *Commands {
	w.store.CheckOpen()
	if invariants.Debug && w.schedule.Crowded() {
		panic("ecs: World.Commands was called by a system that may run beside others; use Step.Commands")
	}
	return &w.commands
}

func (w *World) newCommands(lane bool) *Commands { return &Commands{buffer: w.queue.NewBuffer(lane)} }

// Spawn queues [World.Spawn] and returns a provisional handle, which is never
// alive. Until the sync point it may be given to later commands, and stored in
// the Entity fields and Lists of their values and of events, where it becomes the
// real handle. Kept anywhere else, it names no entity; see [World.Resolve].
func (c *Commands) Spawn(values ...Value) Entity { return Entity(c.buffer.Spawn(lendAll(values), nil)) }

// Despawn queues [World.Despawn].
func (c *Commands) Despawn(e Entity) { c.buffer.Despawn(entity.Handle(e)) }

// DespawnRows queues a despawn for each row of the chunk that the mask marks.
func (c *Commands) DespawnRows(ch Chunk, mask simd.Mask) {
	entities := ch.Entities()
	words := (len(entities) + 63) / 64
	if ch.chunk.World != c.buffer.World {
		panic("ecs: DespawnRows was given a Chunk of another world")
	}
	if len(mask) < words {
		panic(fmt.Sprintf("ecs: DespawnRows needs a mask of %d words for %d rows, not %d", words, len(entities), len(mask)))
	}
	c.buffer.DespawnRows(handlesOf(entities), mask[:words])
}

// Set queues adding or overwriting a component, or a shared one.
func (c *Commands) Set(e Entity, v Value) { c.buffer.Set(entity.Handle(e), v.lend()) }

// Remove queues removing a component.
func (c *Commands) Remove(e Entity, component AnyComponent) {
	c.buffer.Remove(entity.Handle(e), memberComponent(c.buffer.World, component))
}

// SetParent queues [World.SetParent]. If it would make a cycle, it is skipped,
// and the sync point returns [ErrCycle] once the other commands are applied.
func (c *Commands) SetParent(child, parent Entity) {
	c.buffer.SetParent(entity.Handle(child), entity.Handle(parent))
}

// Flush applies the commands in [World.Commands], and those that observers record
// meanwhile. If memory runs out, the command that failed and all after it stay
// queued: make room and flush again, or call [World.DiscardCommands].
func (w *World) Flush() error {
	w.store.Structural("Flush")
	w.store.SettleAll()
	return w.queue.Sync()
}

// DiscardCommands drops all queued commands, and runs the destructors of their values.
func (w *World) DiscardCommands() {
	w.store.Structural("DiscardCommands")
	w.queue.Discard()
}

// Resolve returns the entity that a handle from [Commands.Spawn] became, from its
// sync point until the next one that spawns; otherwise 0. It returns a handle
// that is not provisional as it is.
func (w *World) Resolve(e Entity) Entity {
	w.store.CheckOpen()
	return Entity(w.queue.Resolve(entity.Handle(e)))
}
