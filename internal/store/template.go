package store

import (
	"slices"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/owned"
)

// Template is a tree of entities that are in no world.
type Template struct {
	// Nodes has each parent before its children, and siblings in their order.
	Nodes []Node
	// Heap has the buffers of the values.
	Heap *owned.Heap
	// Outside has, in ascending order, the entities that the values and Extras name and that
	// are not the template's own.
	Outside []entity.Handle
	// Extras, if any, is what else an instance has.
	Extras Extras
}

// Node is one entity of a Template.
type Node struct {
	Parent int // -1 for the root
	// Values are detached and sorted, and include Links if there is a tree. An Entity in one
	// may be a Placeholder.
	Values []Value
}

// Extras is state that comes with the instances of a template.
type Extras interface {
	Reserve(of Instances) error
	// Make cannot fail. The store announces what it did.
	Make(of Instances)
}

// Placeholder stands for a node of the template, in each instance.
func Placeholder(node int) entity.Handle { return placeholders + entity.Handle(node) }

const placeholders = entity.Provisional | entity.Provisional>>1

// Instances has the entities of N instances: those of the first node, then of the second.
type Instances struct {
	N        int
	Entities []entity.Handle
	// reused has those of the Entities that the template has as Outside. They were dead before
	// the spawn, and meant others: in another world, or before a restore.
	reused map[entity.Handle]bool
}

func (in *Instances) noteReused(outside []entity.Handle) {
	in.reused = nil
	for i := 0; len(outside) > 0 && i < len(in.Entities); i++ {
		if _, found := slices.BinarySearch(outside, in.Entities[i]); found {
			if in.reused == nil {
				in.reused = map[entity.Handle]bool{}
			}
			in.reused[in.Entities[i]] = true
		}
	}
}

// Resolve returns the entity that e stands for in one instance, which is one of the instances'
// only if e is a Placeholder.
func (in Instances) Resolve(instance int, e entity.Handle) entity.Handle {
	if node := uint64(e - placeholders); node < uint64(len(in.Entities)/in.N) {
		return in.Entities[int(node)*in.N+instance]
	}
	if in.reused != nil && in.reused[e] {
		return 0
	}
	return e
}

// Order is a request for instances.
type Order struct {
	*Template
	N int
	// Overrides replace or add to the root's values. Their buffers are in the world. If Given,
	// N is 1, and the instance gets the values themselves and not copies.
	Overrides []Value
	Given     bool
	// Parent, if any, is that of each root, and has Links.
	Parent entity.Handle
	// Init, if any, is called with the roots' rows before any observer.
	Init func(ch *Chunk, start, end int)
}

// Keeper is a world with no entities that holds the values of another's templates.
type Keeper struct{ *World }

// NewKeeper returns a keeper with an arena of its own.
func NewKeeper() Keeper { return Keeper{newWorld(arena.New(0))} }

// Of returns the keeper's component for one of the other world.
func (k Keeper) Of(c *Component) *Component {
	k.mirror(c.World)
	return k.counterpart(c)
}
