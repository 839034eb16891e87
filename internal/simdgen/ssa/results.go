package ssa

import "slices"

// around returns the innermost region around v that is kept.
func around(v *Value) *Value {
	r := v.region
	for r != nil && !r.live {
		r = r.region
	}
	return r
}

// findResults lists what leaves each Skip. A Select between such a value and an earlier one
// moves inside, since with no lane to take the first it is the second.
func (b *Builder) findResults() {
	otherwise, moved := map[*Value]*Value{}, map[*Value][]*Value{}
	for _, v := range b.f.Body {
		if skip, other := sinkFor(v, otherwise); skip != nil {
			v.region, otherwise[v], moved[skip.end] = skip, other, append(moved[skip.end], v)
		}
	}
	var body []*Value
	for _, v := range b.f.Body {
		if otherwise[v] == nil {
			body = append(append(body, moved[v]...), v)
		}
	}
	b.f.Body = body
	b.guardStores(otherwise)

	for _, user := range b.f.Values {
		for _, v := range user.Args {
			for r := around(v); r != nil && !inside(user, r) && (v.Op == Phi || !v.Floating); r = around(r) {
				if r.Op != Skip || slices.ContainsFunc(r.Results, func(known Result) bool { return known.Value == v }) {
					continue
				}
				result := Result{v, b.Const(v.Kind, 0)}
				if r == v.region && otherwise[v] != nil && slices.ContainsFunc(b.f.Values, func(u *Value) bool {
					return slices.Contains(u.Args, v) && (u.Op != StoreRows || u.region == nil || u.region.Args[0] != r.Args[0])
				}) {
					result.Otherwise = otherwise[v]
				}
				r.Results, v.Leaves = append(r.Results, result), true
			}
		}
	}
}

// guardStores skips a store along with the one region that changes its rows. Such stores go last.
func (b *Builder) guardStores(otherwise map[*Value]*Value) {
	for _, store := range slices.Clone(b.f.Body) {
		if store.Op != StoreRows || store.region != nil {
			continue
		}
		r := store.Args[1].region
		if r == nil || around(r) != nil || !slices.EqualFunc(store.Args[1:], store.Offsets, func(v *Value, offset int) bool {
			old := otherwise[v]
			return old != nil && v.region == r && old.Op == LoadRows && old.Args[0] == store.Args[0] && old.Bits == uint64(offset)
		}) {
			continue
		}
		b.f.Body = slices.DeleteFunc(b.f.Body, func(v *Value) bool { return v == store })
		b.Skip(r.Args[0], false, func() { store.region, b.f.Body = b.region, append(b.f.Body, store) })
		b.keep(store.region)
	}
}

func inside(v, region *Value) bool {
	return v != nil && (v.region == region || inside(v.region, region))
}

// sinkFor returns the Skip that a Select can move into, and the value that it has otherwise.
// One that has moved already is right in every lane, so it cannot draw another in.
func sinkFor(v *Value, moved map[*Value]*Value) (skip, other *Value) {
	if v.Op != Select {
		return nil, nil
	}
	for i := 1; i <= 2; i++ {
		skip, other = around(v.Args[i]), v.Args[3-i]
		if skip != nil && skip.Op == Loop {
			skip = skip.region
		}
		before := func(arg *Value) bool {
			return arg.id < skip.id || arg.Op == Const || arg.Op == Param || arg.Op == Carry
		}
		if skip != nil && moved[v.Args[i]] == nil && !inside(v, skip) && around(skip) == around(v) && before(v.Args[0]) && (before(other) || other.Op == LoadRows && other.Floating && before(other.Args[0])) {
			return skip, other
		}
	}
	return nil, nil
}
