package masking

import (
	"slices"

	"github.com/basalt/basalt/internal/simdgen/flat"
	"github.com/basalt/basalt/internal/simdgen/num"
	"github.com/basalt/basalt/internal/simdgen/ssa"
)

// loopFacts has what an inner loop changes from one turn to the next.
type loopFacts struct {
	keys             []key
	varying, carried map[key]bool
}

// active is the key for the lanes that are still in a loop.
var active = key{}

// loop converts an inner loop, with its test moved to the end of the body.
func (c *converter) loop(s *flat.Loop) {
	if c.loops[s] == nil {
		c.loops[s] = &loopFacts{varying: map[key]bool{}, carried: map[key]bool{}}
	}
	enters, optional := c.test(s), c.optional
	c.merge(enters, c.under(enters, false, func() {
		if c.at = s.At; c.blind != nil {
			c.refuseBlind("an inner loop")
		}
		c.optional = optional
		c.turns(s, c.loops[s])
	}), nil)
}

// test has no exits, since it is part of an expression.
func (c *converter) test(s *flat.Loop) *ssa.Value {
	c.statements(s.Test)
	return c.expr(s.Cond)
}

func (c *converter) turns(s *flat.Loop, known *loopFacts) {
	exits, outer := flat.Exits(s), c.mask
	keys, phis := []key{active}, []*ssa.Value{c.Phi(c.Truth(true), known.varying[active], false)}
	for _, k := range known.keys {
		if first := c.get(k); first != nil {
			c.step.rereads = c.step.rereads || k.column != nil
			keys, phis = append(keys, k), append(phis, c.Phi(first, known.varying[k], known.carried[k]))
		}
	}
	c.Loop(phis, func() *ssa.Value {
		inside := c.Truth(true)
		if known.varying[active] {
			inside = phis[0]
		}
		var again *ssa.Value
		next := map[key]*ssa.Value{}
		for _, entry := range c.changes(func() {
			for i, k := range keys[1:] {
				c.set(k, phis[i+1])
			}
			c.clear(exits)
			c.mask = c.Do(num.And, outer, inside)
			c.nonEmpty = c.mask
			again = c.Do(num.And, inside, c.turn(s, exits))
		}) {
			if next[entry.key] = entry.value; !slices.Contains(known.keys, entry.key) && c.get(entry.key) != nil {
				known.keys, c.learned = append(known.keys, entry.key), true
			}
		}
		for i, k := range keys {
			switch phi := phis[i]; {
			case k == active:
				next[k] = again
			case k.label != nil:
				next[k] = c.Do(num.Or, phi, c.Do(num.And, inside, next[k]))
			case !c.private(k, s):
				next[k] = c.Select(inside, next[k], phi)
			}
			c.close(known, k, phis[i], next[k])
		}
		return c.Do(num.And, outer, again)
	})
	for i, k := range keys[1:] {
		c.set(k, phis[i+1])
	}
}

// turn converts one turn, and returns the lanes that take another.
func (c *converter) turn(s *flat.Loop, exits []*flat.Label) *ssa.Value {
	c.statements(s.Body)
	going, cond := c.going(exits), c.Truth(false)
	changes := c.under(going, false, func() {
		c.statements(s.Post)
		cond = c.test(s)
	})
	// Lanes that have left never read a private variable again, so a counter can stay the same in all lanes.
	for _, entry := range changes {
		if c.private(entry.key, s) {
			c.set(entry.key, entry.value)
		}
	}
	c.merge(going, changes, nil)
	again := c.Do(num.And, going, cond)
	if c.at = s.At; again.Carried {
		c.refuseBlind("the end of an inner loop")
	}
	return again
}

func (c *converter) close(known *loopFacts, k key, phi, next *ssa.Value) {
	if phi.Args = append(phi.Args, next); next.Varying && !phi.Varying {
		known.varying[k], c.learned = true, true
	}
	if next.Carried && !phi.Carried {
		known.carried[k], c.learned = true, true
	}
}

// usage says where a kernel's variables are defined and read.
type usage struct {
	inner   map[*flat.Var]bool         // defined inside the kernel's loop
	home    map[*flat.Var]*flat.Loop   // the inner loop that defines it
	readers map[*flat.Var][]*flat.Loop // the inner loops around all its reads, outermost first
	parent  map[*flat.Loop]*flat.Loop
	after   map[*flat.Var]bool // read after the kernel's loop
	written map[*flat.Var]flat.Site
	outer   []*flat.Var // defined before the loop, and assigned in it
}

func usageOf(k *flat.Kernel) *usage {
	u := &usage{inner: map[*flat.Var]bool{k.Loop.Row: true}, home: map[*flat.Var]*flat.Loop{}, readers: map[*flat.Var][]*flat.Loop{},
		parent: map[*flat.Loop]*flat.Loop{}, after: map[*flat.Var]bool{}, written: map[*flat.Var]flat.Site{}}
	around, inLoop := map[flat.Stmt][]*flat.Loop{}, map[flat.Stmt]bool{}
	for s := range flat.All(k.Loop.Body...) {
		inLoop[s] = true
		if loop, ok := s.(*flat.Loop); ok {
			u.parent[loop] = innermost(around[s])
			for inside := range flat.All(loop) {
				around[inside] = append(around[inside], loop)
			}
		}
		u.visit(s, around[s])
	}
	passed := false
	for s := range flat.All(k.Body...) {
		for _, e := range flat.Reads(s) {
			if v, ok := e.(*flat.Var); ok && passed && !inLoop[s] {
				u.after[v] = true
			}
		}
		passed = passed || s == flat.Stmt(k.Loop)
	}
	return u
}

func innermost(loops []*flat.Loop) *flat.Loop {
	if len(loops) == 0 {
		return nil
	}
	return loops[len(loops)-1]
}

func (u *usage) visit(s flat.Stmt, around []*flat.Loop) {
	for _, e := range flat.Reads(s) {
		if v, ok := e.(*flat.Var); ok {
			if common, seen := u.readers[v]; seen {
				u.readers[v] = slices.DeleteFunc(common, func(l *flat.Loop) bool { return !slices.Contains(around, l) })
			} else {
				u.readers[v] = slices.Clone(around)
			}
		}
	}
	if a, ok := s.(*flat.Assign); ok && a.Var != nil {
		if _, seen := u.written[a.Var]; a.Define {
			u.inner[a.Var], u.home[a.Var] = true, innermost(around)
		} else if !u.inner[a.Var] && !seen {
			u.written[a.Var], u.outer = a.At, append(u.outer, a.Var)
		}
	}
}

// private reports whether nothing reads k once a lane has left the loop.
func (u *usage) private(k key, loop *flat.Loop) bool {
	return u.inner[k.variable] && u.home[k.variable] == u.parent[loop] && slices.Contains(u.readers[k.variable], loop)
}
