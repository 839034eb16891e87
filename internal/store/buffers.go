package store

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/owned"
	"github.com/basalt/basalt/internal/schema"
)

// A value that is stored takes over the buffers that nothing holds yet and gets
// copies of the others, so that every buffer has one owner. Copying can fail,
// so buffers are claimed before the operation changes anything, and installed
// in the value afterwards.

// Claim is a buffer of a value that is about to be stored.
type Claim struct {
	ref     schema.Ref
	adopted bool // it was taken over, not copied
	kept    bool // the value being overwritten has it
}

// ClaimBuffers appends a claim for each buffer of v. old is the value that v
// overwrites, or nil. If it fails or panics, it undoes all of claims.
func (w *World) ClaimBuffers(claims []Claim, v Value, old unsafe.Pointer, structural bool) ([]Claim, error) {
	if v.Data == nil {
		return claims, nil
	}
	first := len(claims)
	for _, f := range v.Of.Refs {
		ref := *f.In(v.Data)
		if heap, own := w.Heap.Resolve(&ref); !heap.Valid(*own) {
			w.unclaim(claims)
			panic(fmt.Errorf("%w (in a %v)", owned.ErrStale, v.Of.Go))
		}
		if old != nil && holds(v.Of.Type, old, ref) && !keeps(claims[first:], ref) {
			claims = append(claims, Claim{ref: ref, kept: true})
			continue
		}
		if w.Heap.IsLoose(ref) {
			w.searchBeforeAdopting(structural)
		}
		claimed, err := w.Heap.Claim(ref)
		if err != nil {
			w.unclaim(claims)
			return nil, err
		}
		claims = append(claims, Claim{ref: claimed, adopted: claimed == ref})
	}
	return claims, nil
}

func holds(c *schema.Type, p unsafe.Pointer, ref schema.Ref) bool {
	return slices.ContainsFunc(c.Refs, func(f schema.RefField) bool { return *f.In(p) == ref })
}

func keeps(claims []Claim, ref schema.Ref) bool {
	return slices.Contains(claims, Claim{ref: ref, kept: true})
}

func (w *World) unclaim(claims []Claim) {
	for _, claim := range claims {
		if claim.adopted {
			w.Heap.Unclaim(claim.ref)
		} else if !claim.kept {
			w.Heap.Free(claim.ref)
		}
	}
}

// Install puts the first claims into the value at p and returns the rest.
func (c *Component) Install(p unsafe.Pointer, claims []Claim) []Claim {
	for i, f := range c.Refs {
		*f.In(p) = claims[i].ref
	}
	return claims[len(c.Refs):]
}

// put stores v, or zero, in a row that holds no value.
func (v Value) put(p unsafe.Pointer, claims []Claim) []Claim {
	if v.Data == nil {
		v.Of.Clear(p, 1)
		return claims
	}
	v.Of.Copy(p, v.Data, 1)
	return v.Of.Install(p, claims)
}

// FreeBuffers frees those of n values.
func (c *Component) FreeBuffers(p unsafe.Pointer, n int) {
	for i := 0; i < n && c.HasBuffers; i++ {
		for _, f := range c.Refs {
			c.World.Heap.Free(*f.In(c.At(p, i)))
		}
	}
}

// Call runs one of a definition's callbacks on the value of type t at p, whose buffers
// are in w. They are afterwards too, whatever world the callback used.
func (w *World) Call(fn func(unsafe.Pointer), d *Definition, t *schema.Type, p unsafe.Pointer) {
	if len(t.Refs) > 0 && d.Home != &w.Heap {
		defer w.Heap.Receive(d.Home).End()
		loans := make([]schema.Ref, len(t.Refs))
		for i, f := range t.Refs {
			if ref := f.In(p); *ref != (schema.Ref{}) {
				*ref = w.Heap.Lend(*ref)
				loans[i] = *ref
			}
		}
		defer w.endLoans(loans, d.Home, t, p)
	}
	fn(p)
}

// endLoans also brings over the buffers that a callback took from its home world.
func (w *World) endLoans(loans []schema.Ref, home *owned.Heap, t *schema.Type, p unsafe.Pointer) {
	own := make(map[schema.Ref]schema.Ref, len(loans))
	for _, lent := range loans {
		if lent != (schema.Ref{}) {
			own[lent] = owned.EndLoan(lent)
		}
	}
	var failure error
	for _, f := range t.Refs {
		ref := f.In(p)
		if back, lent := own[*ref]; lent {
			*ref = back
		} else if made := *ref; !w.Heap.Valid(made) && home.Valid(made) {
			*ref = schema.Ref{}
			failure = cmp.Or(failure, w.Heap.Splice(ref, 0, home.Bytes(made), false))
			home.FreeUnowned(made)
		}
	}
	if failure != nil {
		panic(failure)
	}
}

// EachHandle visits the entities in a value and in its lists.
func (c *Component) EachHandle(value unsafe.Pointer, visit func(*entity.Handle)) {
	for _, offset := range c.Entities {
		visit((*entity.Handle)(unsafe.Add(value, offset)))
	}
	for _, f := range c.Refs {
		content := c.World.Heap.Bytes(*f.In(value))
		for at := 0; at < len(content) && len(f.Elem.Entities) > 0; at += f.Elem.Size {
			for _, offset := range f.Elem.Entities {
				visit((*entity.Handle)(unsafe.Pointer(&content[at+offset])))
			}
		}
	}
}

// CopyWithBuffers copies a value whose buffers are in a heap, and gives the copy its own in
// c's world. After an error, those that it has are still to be freed.
func (c *Component) CopyWithBuffers(dst, src unsafe.Pointer, heap *owned.Heap) (err error) {
	c.Copy(dst, src, 1)
	for _, f := range c.Refs {
		from, ref := heap.Resolve(f.In(src))
		if *f.In(dst) = (schema.Ref{}); !from.Valid(*ref) {
			err = cmp.Or(err, fmt.Errorf("%w (in a %v)", owned.ErrStale, c.Go))
		}
		if err == nil {
			err = c.World.Heap.Splice(f.In(dst), 0, from.Bytes(*ref), true)
		}
	}
	return err
}
