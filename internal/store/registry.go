package store

import (
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/basalt/basalt/internal/owned"
	"github.com/basalt/basalt/internal/schema"
)

// registry is the types that a world knows. Types may be registered inside loops, so
// the lists only grow, and under mu.
type registry struct {
	mu          sync.Mutex
	components  []*Component // by Index
	byKey       map[Key]*Component
	definitions map[*schema.Type]*Definition
	// defined names the state of definitions, uniquely in the process, and
	// mirrored is that of the world that they were last taken from.
	defined, mirrored uint64

	// Stateful lists the components that have a State.
	Stateful     []*Component
	inEveryChunk []*Component
	locals       []Local
	// The world's attached states, of the two sorts.
	quiet       []QuietState
	loud        []EntityState
	withBuffers []*Component
}

// Components returns everything registered so far, by Index.
func (r *registry) Components() []*Component {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.components
}

// Component returns the component with an Index. Nothing may register meanwhile.
func (r *registry) Component(index int) *Component { return r.components[index] }

func (r *registry) find(key Key) *Component {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.byKey[key]
}

// Register returns the component for t of a kind, making it on first use.
func (w *World) Register(t *schema.Type, kind *Kind) *Component {
	w.CheckOpen()
	key := Key{t.ID[0] * (2*uint64(kind.Code) + 1), t.ID[1] * (2*uint64(kind.Code) + 1)}
	if c := w.find(key); c != nil {
		return c
	}
	if err := checkType(t, kind); err != nil {
		panic(fmt.Errorf("ecs: %v cannot be used for %vs: %w", t.Go, kind, err))
	}
	w.Workers.AwaitEarlier() // users can see the Index
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byKey[key] == nil {
		w.add(&Component{Type: t, Definition: w.definition(t), Kind: kind, key: key, Size: t.Size, PointerFree: t.PointerFree})
	}
	return w.byKey[key]
}

// Unregistered returns the view of a component that has an identity and nothing else.
func (w *World) Unregistered(t *schema.Type) *View {
	c := &Component{Type: t, Kind: &Kind{Noun: "external"}}
	c.View = View{World: w, Of: c, Records: []uint64{}}
	return &c.View
}

func (w *World) add(c *Component) {
	c.World, c.Of, c.Index, c.HasBuffers = w, c, len(w.components), len(c.Refs) > 0
	c.ReadOnly = View{World: w, Of: c, HasBuffers: c.HasBuffers}
	c.BytesOnly = c.PointerFree && c.Size <= maxPlainSize && len(c.Entities)+len(c.Refs) == 0
	c.Written.now, c.Toggled.now, c.Written.always = &c.Clock, &c.Toggled.own, c.HasBuffers
	if c.Kind.EveryChunk {
		c.Columns = make([]Column, len(w.chunks))
		w.inEveryChunk = append(w.inEveryChunk, c)
	}
	switch {
	case c.HasBuffers:
		c.Written.startOrStop()
		w.withBuffers = append(w.withBuffers, c)
	case c.Kind.New != nil:
		c.State = c.Kind.New(c)
		w.Stateful = append(w.Stateful, c)
		if s, ok := c.State.(EntityState); ok {
			w.attached, w.detaches = append(w.attached, s), true
			if q, ok := s.(QuietState); ok {
				w.quiet = append(w.quiet, q)
			} else {
				w.loud = append(w.loud, s)
			}
		}
	case c.Builtin():
		w.Tree.links = c
	case c.Type == parentsType:
		w.Tree.parents = c
	}
	if c.tracked() {
		c.Follower.Store(&Follower{of: c})
		c.Written.followed = true
		c.Written.startOrStop()
	}
	c.refreshViews()
	if w.byKey == nil {
		w.byKey = map[Key]*Component{}
	}
	w.byKey[c.key], w.components = c, append(w.components, c)
}

func checkType(t *schema.Type, kind *Kind) error {
	if t.Width > MaxWidth && (kind.InTables() || kind.New != nil && kind.EveryChunk) {
		return fmt.Errorf("it has %d bytes and the limit is %d", t.Width, MaxWidth)
	}
	if len(t.Refs) > 0 && (kind != PerEntity || !t.PointerFree) {
		return fmt.Errorf("only a pointer-free component may hold a Text or List")
	}
	for _, f := range t.Refs {
		if err := CheckElem(f.Elem); err != nil {
			return err
		}
	}
	if !kind.Lifecycle {
		return t.CheckPointerFree()
	}
	return nil
}

// CheckElem reports why t cannot be the element of an owned buffer.
func CheckElem(t *schema.Type) error {
	if t.Width == 0 || len(t.Refs) > 0 {
		return fmt.Errorf("the elements of a List must have a size and hold no Text or List, unlike %v", t.Go)
	}
	if err := t.CheckPointerFree(); err != nil {
		return fmt.Errorf("the elements of a List must be pointer-free: %w", err)
	}
	return nil
}

// Definition is what the user has said about a type. Any part may be unset.
type Definition struct {
	Alias   string
	Init    func(p unsafe.Pointer)
	Destroy func(p unsafe.Pointer)
	// Clone turns a shallow copy into a deep one.
	Clone  func(p unsafe.Pointer)
	Encode func(p unsafe.Pointer) ([]byte, error)
	Decode func(p unsafe.Pointer, data []byte) error
	// Migrations load older layouts of the type.
	Migrations []Migration
	// Home is the heap of the world that the callbacks were given to.
	Home *owned.Heap
}

// Migration converts a stored value of the type From.
type Migration struct {
	From    *schema.Type
	Convert func(dst, src unsafe.Pointer) error
}

func (r *registry) definition(t *schema.Type) *Definition {
	if r.definitions[t] == nil {
		if r.definitions == nil {
			r.definitions = map[*schema.Type]*Definition{}
		}
		r.definitions[t] = new(Definition)
	}
	return r.definitions[t]
}

var definitionsMade atomic.Uint64

// Define sets the definition of t in all its roles.
func (r *registry) Define(t *schema.Type, d Definition) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*r.definition(t), r.defined = d, definitionsMade.Add(1)
	for _, c := range r.components {
		if c.Type == t {
			c.refreshViews()
			c.reclassify()
		}
	}
}

// counterpart returns w's component for one of another world, registering it, with that
// world's definition if w has none, on first use.
func (w *World) counterpart(c *Component) *Component {
	if own := w.byKey[c.key]; own != nil {
		return own
	}
	if w.definitions[c.Type] == nil {
		w.Define(c.Type, *c.Definition)
	}
	return w.Register(c.Type, c.Kind)
}

// mirror gives w the definitions that src has.
func (w *World) mirror(src *World) {
	if w.mirrored != src.defined {
		for t, d := range src.definitions {
			w.Define(t, *d)
		}
		w.mirrored = src.defined
	}
}
