package store

import (
	"fmt"
	"slices"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/internal/entity"
)

// instancer carries out an Order. Its lists are reused. It never holds an override, which
// may lie on a stack.
type instancer struct {
	Instances
	w      *World
	tables []*Table // by node
	// made has, in the order of the values that need more than their bytes copied, one such
	// value for each instance.
	made []valueRun
	rows []Stretch // node by node
}

// Instantiate spawns the instances, or none, and returns the first root.
func (w *World) Instantiate(o Order) (first entity.Handle, err error) {
	if o.N > (entity.Max-w.Index.Live-w.Index.Retired)/len(o.Nodes) {
		return 0, fmt.Errorf("ecs: %d instances would pass the limit of %d entities: %w", o.N, entity.Max, arena.ErrOutOfMemory)
	}
	if w.tidy(); o.Extras != nil {
		w.CheckAttached("spawning a prefab with links")
	}
	var few [16]Value
	root := o.rootValues(w, few[:0])
	in := &w.instancer
	in.w, in.N, in.tables = w, o.N, append(in.tables[:0], w.TableOf(root))
	for _, node := range o.Nodes[1:] {
		in.tables = append(in.tables, w.TableOf(node.Values))
	}
	if o.N == 0 {
		return 0, nil
	}
	defer in.forget()
	if err := in.reserve(&o, root); err != nil {
		return 0, err
	}
	in.fill(&o, root)
	defer w.announce()
	if o.Extras != nil {
		o.Extras.Make(in.Instances)
	}
	first = in.Entities[0]
	for i, roots := 0, 0; o.Init != nil && roots < o.N; i++ {
		roots += in.rows[i].Len
		w.initRows(o.Init, in.rows[i])
	}
	for _, s := range in.rows {
		if s.Chunk.Table.special {
			w.notifyAll(OnAdd, s.Chunk.Table.Ordered, s)
		}
	}
	return first, nil
}

// rootValues appends the overrides, and then the root's other values.
func (o *Order) rootValues(w *World, values []Value) []Value {
	long := len(o.Overrides)+len(o.Nodes[0].Values) >= cap(values)
	for _, v := range o.Overrides {
		if w.CheckValue(v); long { // the list goes to the heap, which must not point into a stack
			kept := v.Of.Alloc(1)
			v.Of.Copy(kept, v.Data, 1)
			v.Data = kept
		}
		values = append(values, v)
	}
	for _, v := range o.Nodes[0].Values {
		if !slices.ContainsFunc(o.Overrides, func(other Value) bool { return other.Of == v.Of }) {
			values = append(values, v)
		}
	}
	if o.Parent != 0 && len(o.Nodes) == 1 {
		values = append(values, Value{Of: w.Tree.Component()})
	}
	return values
}

func (in *instancer) forget() {
	clear(in.made)
	in.made, in.rows = in.made[:0], in.rows[:0]
	if cap(in.Entities) > 1<<16 {
		*in = instancer{}
	}
}

func (o *Order) valuesOf(node int, root []Value) []Value {
	if node == 0 {
		return root
	}
	return o.Nodes[node].Values
}

// reserve does all that can fail, or that runs a callback which may panic.
func (in *instancer) reserve(o *Order, root []Value) (err error) {
	w, done := in.w, false
	w.plan = w.plan[:0]
	defer func() {
		if done {
			return
		}
		for _, x := range w.plan {
			w.releaseSpares(x.dst, x.spares)
		}
		destroyRuns(in.made)
	}()
	for _, t := range in.tables {
		if t.planned == 0 {
			w.plan = append(w.plan, transfer{dst: t, spares: len(t.spares)})
		}
		t.planned += in.N
	}
	for _, x := range w.plan {
		if err == nil {
			err = w.reserveRows(x.dst, x.dst.planned)
		}
		x.dst.planned = 0
	}
	total := in.N * len(in.tables)
	if more := total - w.Index.Room(); more > 0 && err == nil {
		err = w.growRecords(len(w.Index.Records) + more)
	}
	if err != nil {
		return err
	}
	in.Entities = w.Index.Upcoming(in.Entities, total)
	in.noteReused(o.Outside)
	for node := range in.tables {
		for i, v := range o.valuesOf(node, root) {
			if override := node == 0 && i < len(o.Overrides); v.needsMaking() && !(override && o.Given) {
				if err := in.make(v, o, override); err != nil {
					return err
				}
			}
		}
	}
	if o.Extras != nil { // after the callbacks, which could use up the room
		if err := o.Extras.Reserve(in.Instances); err != nil {
			return err
		}
	}
	w.claims = w.claims[:0]
	for i := 0; o.Given && i < len(o.Overrides); i++ {
		if w.claims, err = w.ClaimBuffers(w.claims, o.Overrides[i], nil, true); err != nil {
			return err
		}
	}
	// Storing uses up the overrides' loose buffers, but only now that nothing can fail.
	for i := 0; !o.Given && i < len(o.Overrides); i++ {
		for _, f := range o.Overrides[i].Of.Refs {
			w.Heap.FreeUnowned(*f.In(o.Overrides[i].Data))
		}
	}
	done = true
	return nil
}

func (v Value) needsMaking() bool {
	return v.Of.Kind == PerEntity && (v.Of.HasBuffers || v.Of.cloned())
}

// make appends a copy of v for each instance to in.made.
func (in *instancer) make(v Value, o *Order, override bool) error {
	c, heap := v.Of, o.Heap
	if override {
		heap = &in.w.Heap
	}
	in.made = append(in.made, valueRun{Value: Value{Of: c, Data: c.Alloc(in.N)}})
	run := &in.made[len(in.made)-1]
	defer func() {
		if run.n < in.N { // that one was not made
			c.FreeBuffers(c.At(run.Data, run.n), 1)
		}
	}()
	for ; run.n < in.N; run.n++ {
		p := c.At(run.Data, run.n)
		if err := c.CopyWithBuffers(p, v.Data, heap); err != nil {
			return err
		}
		if !override {
			c.EachHandle(p, func(e *entity.Handle) { *e = in.Resolve(run.n, *e) })
		}
		c.Deepen(p)
	}
	return nil
}

// fill makes the rows.
func (in *instancer) fill(o *Order, root []Value) {
	w, made, claims := in.w, in.made, in.w.claims
	for node, t := range in.tables {
		first := len(in.rows)
		in.rows = w.addStretches(in.rows, t, in.N)
		for _, s := range in.rows[first:] {
			w.Index.TakeRun(s.Handles(), s.Chunk.slot(s.Start))
			switchOff(o.valuesOf(node, root), s)
		}
		for i, v := range o.valuesOf(node, root) {
			switch override := node == 0 && i < len(o.Overrides); {
			case override && o.Given && v.Of.hasColumn():
				claims = v.put(in.rows[first].Values(v.Of), claims)
			case override && o.Given:
			case v.needsMaking():
				in.fillMade(made[0], in.rows[first:])
				made = made[1:]
			case v.Of.hasColumn() && !v.Of.Builtin():
				in.fillCopies(v, in.rows[first:], !override)
			}
		}
	}
	if in.tables[0].Linked {
		in.link(o)
	}
}

func (in *instancer) fillMade(run valueRun, rows []Stretch) {
	done := 0
	for _, s := range rows {
		run.Of.Copy(s.Values(run.Of), run.Of.At(run.Data, done), s.Len)
		done += s.Len
	}
}

func (in *instancer) fillCopies(v Value, rows []Stretch, placeholders bool) {
	c, done := v.Of, 0
	for _, s := range rows {
		c.fillRows(s.Values(c), v.Data, s.Len)
		for i := 0; placeholders && i < s.Len && len(c.Entities) > 0; i++ {
			c.EachHandle(c.At(s.Values(c), i), func(e *entity.Handle) { *e = in.Resolve(done+i, *e) })
		}
		done += s.Len
	}
}

// link builds the trees.
func (in *instancer) link(o *Order) {
	tree := &in.w.Tree
	for _, s := range in.rows {
		tree.links.Clear(s.Values(tree.links), s.Len)
	}
	for node := range o.Nodes {
		for i, e := range in.Entities[node*in.N:][:in.N] {
			parent := o.Parent
			if node > 0 {
				parent = in.Entities[o.Nodes[node].Parent*in.N+i]
			}
			tree.link(e, parent)
			tree.moved(e, parent)
		}
	}
}
