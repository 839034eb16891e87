package store

import "unsafe"

// makeValues claims the buffers of n copies of the value, and runs Clone on them.
func (b *Batch) makeValues(n int) (err error) {
	c := b.c
	for i := 0; i < n && c.HasBuffers; i++ {
		if b.claims, err = b.w.ClaimBuffers(b.claims, Value{Of: c, Data: b.value}, nil, true); err != nil {
			return err
		}
	}
	if !c.cloned() || n == 0 {
		return nil
	}
	clones, made := c.Alloc(n), 0
	defer func() {
		if made < n {
			defer b.w.unclaim(b.claims[made*len(c.Refs):])
			c.DestroyValues(clones, made)
		}
	}()
	for claims := b.claims; made < n; made++ {
		claims = Value{Of: c, Data: b.value}.put(c.At(clones, made), claims)
		c.Deepen(c.At(clones, made))
	}
	b.value, b.clones = clones, true
	return nil
}

// announce tells the observers of the rows that have gained the value.
func (b *Batch) announce() {
	for i := 0; len(b.c.observers[OnAdd]) > 0 && i < len(b.w.plan); i++ {
		// Whole chunks went in before a part-filled last chunk, and rows after it.
		x := &b.w.plan[i]
		for j, ch := range x.dst.Chunks[x.before/x.dst.Rows:] {
			old := 0
			if j == x.whole {
				old = x.before % x.dst.Rows
			}
			b.w.notify(OnAdd, b.c, Stretch{ch, old, ch.Len - old})
		}
	}
}

// leaving yields the rows that are to move.
func (b *Batch) leaving(yield func(Stretch) bool) {
	for _, x := range b.w.plan {
		for i := 0; x.end == x.first && i < len(x.src.Chunks); i++ {
			yield(Stretch{x.src.Chunks[i], 0, x.src.Chunks[i].Len})
		}
		for _, e := range b.w.handles[x.first:x.end] {
			ch, row := b.w.Locate(e)
			yield(Stretch{ch, row, 1})
		}
	}
}

// removeSpecial tells all observers first, and runs the destructor on copies once no
// entity has the values. So no callback finds one that is destroyed.
func (b *Batch) removeSpecial(rows int) {
	c := b.c
	defer func() {
		var removed unsafe.Pointer
		if c.destroyed() {
			removed = c.Alloc(rows)
			defer c.DestroyValues(removed, rows)
		}
		n := 0
		for s := range b.leaving {
			if removed == nil {
				c.FreeBuffers(s.Values(c), s.Len)
			} else {
				c.Copy(c.At(removed, n), s.Values(c), s.Len)
			}
			n += s.Len
		}
		b.move()
	}()
	for s := range b.leaving {
		b.w.notify(OnRemove, c, s)
	}
}
