// Package ecs is an entity component system for bulk simulation. Components
// live in columns outside the Go heap, and a run repeats bit for bit on any
// number of cores.
//
// Start with [NewWorld], [ComponentOf], [World.Spawn] and [World.Query].
//
// # Reading, writing and structure
//
// Get, Set, Write and row loops are writes. Value, Has, Read and anything through
// [Component.ReadOnly] are reads. Any number of goroutines may read at once, and
// one may write a component's column in a chunk while no other uses it.
//
// Spawning, despawning, and adding or removing a component are structural
// changes. They need the world to themselves, and inside a loop or a callback
// they panic before changing anything: record them in [Commands] there. Pointers
// and slices into the world are valid until the next structural change.
//
// # Errors
//
// A dead, stale or made-up [Entity] is ordinary data: calls return nil or false.
// Running out of memory leaves the world as it was: a call with an error result
// returns one that wraps [arena.ErrOutOfMemory], and any other panics with it.
// Misuse, such as a handle of another world or a call after [World.Close],
// panics with a message that names the way out, except that a zero [Component] is a
// nil dereference in Get, Value, Has, Set, With and Write. Every such panic can be recovered.
package ecs
