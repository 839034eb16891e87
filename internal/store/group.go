package store

// Group is one value of a shared component.
type Group struct {
	Value
	Live   Roster // the tables with this value that have rows
	key    Key
	tables int
}

// Is reports whether g is the group with the given key.
func (g *Group) Is(key Key) bool { return g != nil && g.key == key }

// FindGroup returns the group with the key, or nil.
func (w *World) FindGroup(key Key) *Group { return w.groups[key] }

// Group returns the table's value of a shared component, or nil.
func (t *Table) Group(c *Component) *Group {
	for _, g := range t.Groups {
		if g.Of == c {
			return g
		}
	}
	return nil
}

// groupKey hashes the packed value, so that padding and kinds of NaN make no groups.
func (v Value) groupKey() Key {
	var small [64]byte
	packed := le.AppendUint64(small[:0], v.Of.key.a)
	packed = v.Of.Pack(packed, v.Data, 1)
	v.Of.FoldNaNs(packed[8:])
	return keyOfBytes(packed)
}

func (w *World) joinGroup(v Value) *Group {
	key := v.groupKey()
	g := w.groups[key]
	if g == nil {
		g = &Group{Value: Value{Of: v.Of, Data: v.Of.Alloc(1)}, key: key}
		copy(v.Of.Memory(g.Data, 1), v.Of.Memory(v.Data, 1))
		if w.groups == nil {
			w.groups = map[Key]*Group{}
		}
		w.groups[key] = g
	}
	g.tables++
	return g
}
