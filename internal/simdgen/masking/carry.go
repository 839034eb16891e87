package masking

import (
	"slices"

	"github.com/basalt/basalt/internal/simdgen/flat"
	"github.com/basalt/basalt/internal/simdgen/num"
	"github.com/basalt/basalt/internal/simdgen/ssa"
)

// Carry is a variable that passes from row to row. Each lane keeps a result of its own
// in an array of MaxLanes, and Go merges them with Op. A float sum uses only the first.
type Carry struct {
	Var  *flat.Var
	Lane num.Kind
	Op   num.Op // empty if nothing reads the variable after the loop

	address, lanes, before *ssa.Value
}

func (c *converter) carry(v *flat.Var) *Carry {
	if i := slices.IndexFunc(c.carries, func(known *Carry) bool { return known.Var == v }); i >= 0 {
		return c.carries[i]
	}
	carry, kind := &Carry{Var: v, Lane: v.Kind.Lane()}, v.Kind
	if kind == num.Bool {
		carry.Lane, kind = num.Uint32, num.Uint32
	}
	carry.address = c.Arguments(c.input(Input{Carry: carry}, MaxLanes*carry.Lane.Size(), carry.Lane.Size()))
	carry.lanes = c.Carry(kind, carry.address)
	if carry.before = carry.lanes; v.Kind == num.Bool {
		carry.before = c.Do(num.Eq, carry.lanes, c.Const(kind, 1))
	}
	c.carries = append(c.carries, carry)
	return carry
}

// prepareCarries reads the carried variables at the top of the step.
func (c *converter) prepareCarries() {
	for _, v := range c.outer {
		if c.carried[v] {
			c.carry(v)
		}
	}
}

func (c *converter) findCarried() {
	for _, v := range c.outer {
		if now := c.env[key{variable: v}]; now != nil && now != c.params[v] && !c.carried[v] {
			c.carried[v], c.learned = true, true
		}
	}
}

const carryWayOut = "carry only sums, counts, minima and maxima, and read them after the loop; or declare it inside the loop"

// updateCarries finds how each variable is carried.
func (c *converter) updateCarries() {
	var updates []func()
	for _, carry := range c.carries {
		after := c.get(key{variable: carry.Var})
		if !c.after[carry.Var] || after == carry.before {
			continue
		}
		if !(&chain{carry, map[*ssa.Value]bool{}}).holds(after) {
			flat.Refuse(c.written[carry.Var], carryWayOut, "%s passes from one row to the next in a way that depends on their order", carry.Var.Source)
		}
		switch {
		case carry.Op == "":
			continue
		case carry.Op == num.Add && carry.Lane.Float():
			terms := c.terms(carry, after, map[*ssa.Value][]*ssa.Value{carry.before: nil})
			updates = append(updates, func() { c.Effect(ssa.AddInOrder, append([]*ssa.Value{carry.address}, terms...)...) })
			continue
		case carry.Op == ssa.Least || carry.Op == ssa.Most:
			// Of +0 and -0 the first one stays, which lanes cannot tell. So the twin takes the step that reaches zero.
			bits := func(v *ssa.Value) *ssa.Value { return c.Apply(num.Bitcast, carry.Lane.Bits(), v) }
			c.Bail(c.Do(num.Eq, after, c.Const(carry.Lane, 0)), c.Not(c.Do(num.Eq, bits(after), bits(carry.before))))
		case after.Kind == num.Bool:
			after = c.Select(after, c.Const(carry.Lane, 1), c.Const(carry.Lane, 0))
		}
		updates = append(updates, func() { c.Effect(ssa.SetCarry, carry.lanes, after) })
	}
	for _, update := range updates {
		update()
	}
}

// refuseReadCarries refuses a carried variable on which a store or a check depends.
func (c *converter) refuseReadCarries() {
	var stored []*ssa.Value
	for _, s := range c.step.Spans() {
		for _, k := range s.stored {
			stored = append(stored, c.get(k))
		}
	}
	c.Keep(stored...)
	for _, carry := range c.carries {
		if carry.lanes.Live() {
			flat.Refuse(c.written[carry.Var], carryWayOut, "the loop changes %s, and also reads what earlier rows made of it", carry.Var.Source)
		}
	}
}

// chain checks that a value is a carried variable, updated any number of times by one operation.
type chain struct {
	*Carry
	seen map[*ssa.Value]bool
}

func (ch *chain) by(op num.Op) bool {
	if ch.Op == "" {
		ch.Op = op
	}
	return ch.Op == op
}

func (ch *chain) holds(v *ssa.Value) bool {
	if v == ch.before || ch.seen[v] {
		return true
	}
	ch.seen[v] = true
	switch {
	case v.Kind == num.Bool && v.IsConst(1):
		return ch.by(num.Or)
	case v.Kind == num.Bool && v.IsConst(0):
		return ch.by(num.And)
	case !v.Carried || len(v.Args) < 2:
		return false
	}
	x, y := v.Args[0], v.Args[1]
	switch v.Op {
	case ssa.Select:
		return !x.Carried && ch.holds(y) && ch.holds(v.Args[2])
	case ssa.Phi:
		return ch.holds(x) && ch.holds(y)
	case num.Add:
		return ch.by(num.Add) && (!y.Carried && ch.holds(x) || !x.Carried && ch.holds(y))
	case num.Sub:
		return ch.by(num.Add) && !y.Carried && ch.holds(x)
	case ssa.Least, ssa.Most:
		return ch.by(v.Op) && !x.Carried && ch.holds(y)
	case num.Min, num.Max, num.And, num.Or:
		return ch.by(v.Op) && (!x.Carried || ch.holds(x)) && (!y.Carried || ch.holds(y))
	}
	return false
}

// terms returns what a row adds to a float sum, in order. A term that a lane does not add is -0, which changes nothing.
func (c *converter) terms(carry *Carry, v *ssa.Value, known map[*ssa.Value][]*ssa.Value) (terms []*ssa.Value) {
	if terms, ok := known[v]; ok {
		return terms
	}
	switch x, y := v.Args[0], v.Args[1]; v.Op {
	case ssa.Phi:
		flat.Refuse(c.written[carry.Var], "add up each row in a variable of its own, and add that once",
			"%s is a float that passes from row to row and grows in an inner loop, so its order cannot be kept", carry.Var.Source)
	case ssa.Select:
		then, otherwise := c.terms(carry, y, known), c.terms(carry, v.Args[2], known)
		for i := range max(len(then), len(otherwise)) {
			padded := func(side []*ssa.Value) *ssa.Value {
				if i < len(side) {
					return side[i]
				}
				return c.Const(v.Kind, v.Kind.SignBit())
			}
			terms = append(terms, c.Select(x, padded(then), padded(otherwise)))
		}
	default:
		if v.Op == num.Sub {
			y = c.Do(num.Neg, y)
		} else if y.Carried {
			x, y = y, x
		}
		terms = append(slices.Clone(c.terms(carry, x, known)), y)
	}
	known[v] = terms
	return terms
}
