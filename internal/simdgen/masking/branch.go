package masking

import (
	"slices"

	"github.com/basalt/basalt/internal/simdgen/flat"
	"github.com/basalt/basalt/internal/simdgen/num"
	"github.com/basalt/basalt/internal/simdgen/ssa"
)

// key is something that the loop's body can set: a variable, whether it has left
// a block, or a field of the row.
type key struct {
	variable *flat.Var
	label    *flat.Label
	column   *flat.Memory
	offset   int
	kind     num.Kind
}

type change struct {
	key
	value *ssa.Value
}

// get returns nil for a variable that is out of scope.
func (c *converter) get(k key) *ssa.Value {
	switch v := c.env[k]; {
	case v != nil || k.label != nil:
		return v
	case k.column != nil:
		return c.Load(ssa.LoadRows, k.kind, c.span(k.column).rows, k.offset, k.column.Size)
	case c.inner[k.variable]:
		return nil
	case c.carried[k.variable]:
		return c.carry(k.variable).before
	}
	return c.param(k.variable)
}

func (c *converter) set(k key, v *ssa.Value) {
	c.log, c.env[k] = append(c.log, change{k, c.env[k]}), v
}

// changes returns what convert sets, and undoes it.
func (c *converter) changes(convert func()) (made []change) {
	start, outer, seen := len(c.log), c.guard, map[key]bool{}
	convert()
	for _, entry := range c.log[start:] {
		if !seen[entry.key] {
			seen[entry.key], made = true, append(made, change{entry.key, c.env[entry.key]})
		}
	}
	for _, entry := range slices.Backward(c.log[start:]) {
		c.env[entry.key] = entry.value
	}
	c.log, c.guard = c.log[:start], outer
	return made
}

// under converts code for the lanes where cond holds.
func (c *converter) under(cond *ssa.Value, steady bool, convert func()) []change {
	if cond.IsConst(0) {
		return nil
	}
	return c.changes(func() {
		// Lanes do not hold the source's carried values, so a test of one must not decide
		// what is checked. A check too many only hands a step to the twin.
		known := c.withoutCarried(cond)
		if c.mask, c.optional = c.Do(num.And, c.mask, known), c.optional || structural(known, 8); cond.Carried {
			c.blind = c.mask
		}
		c.Skip(c.mask, steady, convert)
	})
}

// withoutCarried returns a mask that holds wherever cond does, and does not depend on earlier rows.
func (c *converter) withoutCarried(cond *ssa.Value) *ssa.Value {
	switch {
	case !cond.Carried:
		return cond
	case cond.Op == num.And && cond.Args[0].Carried != cond.Args[1].Carried:
		return c.Do(num.And, c.withoutCarried(cond.Args[0]), c.withoutCarried(cond.Args[1]))
	}
	return c.Truth(true)
}

// structural reports whether a part of cond does not depend on the data.
func structural(cond *ssa.Value, depth int) bool {
	if depth > 0 && (cond.Op == num.And || cond.Op == num.Or || cond.Op == num.Not) {
		return slices.ContainsFunc(cond.Args, func(part *ssa.Value) bool { return structural(part, depth-1) })
	}
	return !cond.Loaded && cond.Op != ssa.Const
}

func (c *converter) branch(cond *ssa.Value, steady bool, then, otherwise func()) {
	switch {
	case cond.IsConst(1):
		then()
	case cond.IsConst(0):
		otherwise()
	default:
		c.merge(cond, c.under(cond, steady, then), c.under(c.Not(cond), steady, otherwise))
	}
}

func (c *converter) merge(cond *ssa.Value, then, otherwise []change) {
	sides := [2]map[key]*ssa.Value{{}, {}}
	var keys []key
	for side, changes := range [][]change{then, otherwise} {
		for _, entry := range changes {
			if sides[0][entry.key] == nil {
				keys = append(keys, entry.key)
			}
			sides[side][entry.key] = entry.value
		}
	}
	for _, k := range keys {
		x, y := sides[0][k], sides[1][k]
		if x == nil {
			x = c.get(k)
		} else if y == nil {
			y = c.get(k)
		}
		if x != nil && y != nil {
			c.set(k, c.Select(cond, x, y))
		}
	}
}

func (c *converter) refuseBlind(what string) {
	flat.Refuse(c.at, "compute the value first and then compare it, or test the variable after the loop", "%s depends on a variable that earlier rows have changed", what)
}
