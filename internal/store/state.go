package store

import (
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
)

// State is what one type has in one world outside its tables, such as a resource's
// value or a queue of events. Snapshots, forks, checksums and files reach it through
// these calls alone. A State that is passed to one is of the same Kind and type.
//
// The store runs Clone and Destroy on the Values itself. Nothing here runs a callback
// unless it says so.
type State interface {
	// Values returns the values that Clone and Destroy apply to.
	Values() (p unsafe.Pointer, n int)
	// Start makes what a new or cleared state needs before it is used, and may run Init.
	Start()
	// Reset does what World.Reset should, with callbacks.
	Reset()
	// Shrink frees spare memory.
	Shrink()
	// Clear makes the state like a new one, and frees its memory.
	Clear()
	// Close ends what belongs to the State without being part of the world's state.
	Close()

	// Reserve gets all the memory that CopyFrom will need. Unreserve follows if this
	// or another reservation fails, and frees what CopyFrom or Absorb would have used.
	Reserve(src State) error
	Unreserve()
	// CopyFrom makes the state a shallow copy of src.
	CopyFrom(src State)
	// Adopt is CopyFrom for a draft's state, which is not used again and shares the
	// arena. Nothing was reserved.
	Adopt(draft State)

	// Hash writes all of the state to h, and reports whether it differs from an empty one.
	Hash(h Hasher) bool
	// Diff returns the first difference from other, or nil.
	Diff(other State, c Comparer) *Difference
	// InUse reports whether a file must list the type.
	InUse() bool
	// Encode writes the state. In a delta, base is the state that the reader has, and
	// otherwise nil.
	Encode(e Encoder, base State)
	// Decode undoes Encode into a new state, and refuses all that Encode cannot write.
	// The draft's entities are there already.
	Decode(d Decoder, base State)
	// Audit returns the first of the state's invariants that is broken.
	Audit() error
}

// EntityState is a State that belongs to entities, and so goes with them into clones
// and exports.
type EntityState interface {
	State
	// Holds reports whether the state has anything for a live entity.
	Holds(e entity.Handle) bool
	// CheckUnused panics if a loop over the state is under way. Each call that may change
	// it through the methods below is checked first.
	CheckUnused(call string)
	// Drop forgets entities that are about to end. It may Doom others.
	Drop(entities []entity.Handle)
	// ReserveClone gets the memory for CloneEntity.
	ReserveClone(clone, original entity.Handle) error
	CloneEntity(clone, original entity.Handle)
	// Remap rewrites the handles in an imported draft's state: those from Decoder.Entity
	// with own, and those in values with stored, which gives 0 for one that was not exported.
	Remap(own, stored func(entity.Handle) entity.Handle)
	// ReserveAbsorb gets the memory for Absorb, which adds a remapped draft's state.
	ReserveAbsorb(draft State) error
	Absorb(draft State)
	// Announce runs the observers of what those calls did, once the operation is complete.
	Announce()
}

// QuietState is an EntityState that an entity can leave at any time, with no effect on
// other entities and no observer. So despawning stays on the short path.
type QuietState interface {
	EntityState
	Leave(e entity.Handle)
}

// Defaults has the methods of State that many kinds have no use for.
type Defaults struct{}

func (Defaults) Values() (unsafe.Pointer, int) { return nil, 0 }
func (Defaults) Start()                        {}
func (Defaults) Reset()                        {}
func (Defaults) Shrink()                       {}
func (Defaults) Close()                        {}
func (Defaults) Reserve(State) error           { return nil }
func (Defaults) Unreserve()                    {}
func (Defaults) Audit() error                  { return nil }

// Hasher takes a state's part of the checksum.
type Hasher interface {
	Bytes(p []byte)
	// Values hashes n values of the state's type, without padding and kinds of NaN.
	Values(p unsafe.Pointer, n int)
}

// Difference is where two worlds part.
type Difference struct {
	Entity                  entity.Handle
	Component, Path, Detail string
}

// Comparer compares values of a state's type as the checksum does.
type Comparer interface {
	// Values returns the first of n values that differs and how, or n and nil.
	Values(own, other unsafe.Pointer, n int) (int, *Difference)
}

// Encoder writes a state's section of a message.
type Encoder interface {
	Number(x uint64)
	Moment(m Moment)
	// Bytes writes p without its length.
	Bytes(p []byte)
	// Values writes n values of the state's type.
	Values(p unsafe.Pointer, n int)
	// Items is Values with at least a byte for each, so that no count is free to claim.
	Items(p unsafe.Pointer, n int)
	// Changes writes how n values differ from those at old, which are the base's.
	Changes(p, old unsafe.Pointer, n int)
	// Includes reports whether the message holds an entity. Only an export lacks any.
	Includes(e entity.Handle) bool
}

// Decoder reads what an Encoder wrote. Bad input ends the decoding by a panic, which
// the caller of Decode turns into an error.
type Decoder interface {
	Number() uint64
	Moment() Moment
	// Count reads a Number that must lie from least to most.
	Count(what string, least, most int) int
	Bytes(p []byte)
	// Values fills n zero values.
	Values(p unsafe.Pointer, n int)
	// Items reads n values, some at a time, into the zero values on the Go heap that
	// more returns. So memory follows the bytes that arrive.
	Items(n int, more func(n int) unsafe.Pointer)
	Changes(p, old unsafe.Pointer, n int)
	// Entity returns the draft's handle of the entity that was saved with an index, or 0.
	Entity(index uint32) entity.Handle
	// Current returns the state that the decoded one is to replace or join.
	Current() State
	// Corrupt refuses the input.
	Corrupt(format string, args ...any)
	// Check ends the decoding with err, unless it is nil.
	Check(err error)
}
