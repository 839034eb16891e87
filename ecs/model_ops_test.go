package ecs_test

import (
	"errors"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
)

// modelOps change the world and the model alike. They may consult only the run's
// choices and its state, so that a replay makes the same calls.
var modelOps = []struct {
	name   string
	weight int
	run    func(*modelRun)
}{
	{"Spawn", 5, (*modelRun).spawn},
	{"Archetype.Spawn", 3, (*modelRun).spawnDefault},
	{"SpawnN", 4, (*modelRun).spawnMany},
	{"one entity", 24, (*modelRun).changeOne},
	{"SetParent", 5, (*modelRun).reparent},
	{"SetEnabled", 3, (*modelRun).switchSome},
	{"AddAll", 5, (*modelRun).addAll},
	{"RemoveAll", 4, (*modelRun).removeAll},
	{"Query.Despawn", 2, (*modelRun).despawnAll},
	{"a loop", 3, (*modelRun).loop},
	{"commands", 3, (*modelRun).commands},
	{"ParallelCommands", 1, (*modelRun).parallelCommands},
	{"a Changed pass", 3, (*modelRun).changedPass},
	{"housekeeping", 2, (*modelRun).housekeeping},
	{"chunk values", 4, (*modelRun).refreshTotals},
	{"the resource", 1, (*modelRun).replaceResource},
	{"the schedule", 4, (*modelRun).changeSchedule},
	{"Update", 6, (*modelRun).update},
	{"a hook that panics", 6, (*modelRun).blowFuse},
	{"links", 16, (*modelRun).changeLinks},
	{"a copy of a tree", 4, (*modelRun).copyTree},
	{"a pass by depth", 2, (*modelRun).descend},
	{"Sort", 2, (*modelRun).sort},
	{"an index", 4, (*modelRun).lookUp},
	{"a masked pass", 3, (*modelRun).maskedPass},
	{"cells", 10, (*modelRun).changeCells},
	{"a local value", 6, (*modelRun).changeLocal},
	{"the field", 2, (*modelRun).changeField},
	{"a shuffled pass", 2, (*modelRun).shuffledPass},
	{"Export and Import", 2, (*modelRun).exportAndImport},
}

var modelWeight = func() (sum int) {
	for _, op := range modelOps {
		sum += op.weight
	}
	return sum
}()

func (r *modelRun) born(e ecs.Entity, m modelEntity) {
	m.places = [2]modelPlace{}
	r.expect(e != 0 && !r.ever[e], "the newness", e)
	m.written = true
	r.live[e], r.ever[e] = &m, true
	if len(r.live) < 40 || uint32(e)%97 == 0 {
		r.known = append(r.known, e)
	}
}

func (r *modelRun) bornSingly(e ecs.Entity, m modelEntity) {
	r.born(e, m)
	r.known = append(r.known, e)
	r.checkEntity(e)
}

func (r *modelRun) chooseValues() (modelEntity, []ecs.Value) {
	m := modelEntity{modelShape: r.shape()}
	values := r.sharedValues(m.modelShape)
	for k, kind := range r.kinds {
		if m.kinds.has(k) {
			m.seeds[k] = r.seed()
			v := kind.with(m.seeds[k])
			if r.switchable.has(k) && r.choose(3) == 1 {
				v, m.off = v.Off(), m.off|1<<k
			}
			values = slices.Insert(values, r.choose(len(values)+1), v)
		}
	}
	return m, values
}

func (r *modelRun) spawn() {
	m, values := r.chooseValues()
	r.bornSingly(r.Spawn(values...), m)
}

func defaultEntity(s modelShape) modelEntity {
	return modelEntity{modelShape: s, seeds: [modelKinds]uint32{hookedKind: initSeed}}
}

func (r *modelRun) spawnDefault() {
	s := r.shape()
	r.bornSingly(r.archetype(s).Spawn(), defaultEntity(s))
}

func (r *modelRun) spawnMany() {
	s, n, seed := r.shape(), r.size(), r.seed()
	if len(r.live) > r.crowd {
		n %= 16
	}
	require.NoError(r.t, r.archetype(s).SpawnN(n, func(c ecs.Chunk) {
		pairs := r.pair.Write(c)
		for i, e := range c.Entities() {
			m := defaultEntity(s)
			if n--; pairs != nil {
				r.expect(pairs[i] == modelPair{}, "a new row", e)
				m.seeds[pairKind] = seed + uint32(n)
				pairs[i] = pairOfSeed(m.seeds[pairKind])
			}
			r.born(e, m)
		}
	}))
	require.Zero(r.t, n)
}

func (r *modelRun) changeOne() {
	e, k, seed := r.entity(), r.choose(modelKinds), r.seed()
	m, alive := r.live[e]
	if !alive {
		m, k = &modelEntity{}, k%hookedKind // a value that is refused stays the caller's
	}
	switch r.choose(16) {
	case 0, 1:
		r.expect(r.Despawn(e) == (r.despawn(e) > 0), "Despawn", e)
	case 2, 3, 4:
		r.expect(r.kinds[k].remove(e) == m.remove(k), "Remove", e)
	case 5:
		r.expect(r.Strip(e) == alive, "Strip", e)
		m.modelShape, m.off = modelShape{}, 0
	case 6:
		clone, copied := r.Clone(e), *m
		if r.expect(alive == (clone != 0), "Clone", e); alive {
			copied.parent, copied.children, copied.adopted = 0, nil, false
			r.born(clone, copied)
			r.link(clone, m.parent)
			r.copyLinks(map[ecs.Entity]ecs.Entity{e: clone}, true)
			r.checkEntity(clone)
		}
	case 7:
		m.partition = ecs.Partition(1 + r.choose(3))
		r.expect(r.Partitions().Set(e, m.partition) == alive, "Shared.Set", e)
	case 8:
		r.expect(r.colour.Remove(e) == (m.colour != 0), "Shared.Remove", e)
		m.colour = 0
	case 9:
		if p := r.pair.Get(e); p != nil {
			*p = pairOfSeed(seed)
			m.set(pairKind, seed)
		}
	case 10:
		if seed++; r.choose(3) == 0 {
			seed = longSeed
		}
		if p := ecs.ComponentOf[modelOwner](r.World).Get(e); p != nil {
			p.Name.Set(r.World, textOfSeed(seed))
			p.Items.Set(r.World, seed)
			p.Items.Append(r.World, itemsOfSeed(seed)[1:]...)
			r.editList(e, &p.Items, seed)
			m.set(ownerKind, seed)
		}
	default:
		r.expect(r.kinds[k].set(e, seed) == alive, "Set", e)
		m.set(k, seed)
	}
	r.checkEntity(e)
}

// editList inserts and deletes as a slice does, and ends with the items of the seed.
func (r *modelRun) editList(e ecs.Entity, l *ecs.List[uint32], seed uint32) {
	want := itemsOfSeed(seed)
	for range 3 {
		i, from := r.choose(256)%(len(want)+1), r.choose(256)%len(want)
		items := []uint32{1, 2, 3, 4}[:r.choose(5)]
		if r.choose(2) == 0 {
			items = l.Items(r.World)[from:min(from+len(items), len(want))]
		}
		want = slices.Insert(want, i, items...)
		l.Insert(r.World, i, items...)
		r.expect(slices.Equal(l.Items(r.World), want), "Insert", e)
	}
	i := r.choose(256) % (len(want) + 1)
	j := min(i+r.choose(8), len(want))
	l.Delete(r.World, i, j)
	r.expect(slices.Equal(l.Items(r.World), slices.Delete(want, i, j)), "Delete", e)
	l.Set(r.World, itemsOfSeed(seed)...)
}

func (r *modelRun) reparent() {
	child, parent := r.entity(), r.entity()
	ok, err := r.SetParent(child, parent)
	wantOK, cycle := r.setParent(child, parent)
	r.expect(ok == wantOK && cycle == errors.Is(err, ecs.ErrCycle) && cycle == (err != nil), "SetParent", child)
	r.checkEntity(child)
	r.checkEntity(parent)
}

func (r *modelRun) switchSome() {
	k, on, every := r.choose(modelKinds), r.choose(3) == 0, uint32(1+r.choose(70))
	if !r.switchable.has(k) {
		return
	}
	for _, e := range r.matching(r.filter()) {
		if m := r.live[e]; uint32(e)%every == 0 {
			r.expect(r.kinds[k].enable(e, on) == m.kinds.has(k), "SetEnabled", e)
			m.turn(k, on)
		}
	}
}

func (r *modelRun) addAll() {
	f, k, seed := r.filter(), r.choose(modelKinds), r.seed()
	gained := false
	for _, e := range r.matching(f) {
		if m := r.live[e]; !m.kinds.has(k) {
			m.set(k, seed)
			gained = true
		}
	}
	if !gained {
		seed = 0 // a list that is never stored is not freed
	}
	require.NoError(r.t, r.kinds[k].addAll(r.query(f), seed))
}

func (r *modelRun) removeAll() {
	f, k := r.filter(), r.choose(modelKinds)
	for _, e := range r.matching(f) {
		r.live[e].remove(k)
	}
	require.NoError(r.t, r.kinds[k].removeAll(r.query(f)))
}

func (r *modelRun) despawnAll() {
	f, ended := r.filter(), 0
	f.all.kinds |= 1 << r.choose(modelKinds)
	for _, e := range r.matching(f) {
		ended += r.despawn(e)
	}
	require.Equal(r.t, ended, r.query(f).Despawn())
}

// loop checks that every way through a query finds the matches, and writes them.
func (r *modelRun) loop() {
	f, seed := r.filter(), r.seed()
	q, want := r.query(f), r.matching(f)
	var chunks, rows, family []ecs.Entity
	for c := range q.Chunks() {
		chunks = append(chunks, c.Entities()...)
	}
	for e, row := range ecs.Rows1(q, r.pair.ReadOnly()) {
		r.expect(row.Get() == r.pair.ReadOnly().Get(e), "the row", e)
		rows = append(rows, e)
	}
	visited := map[ecs.Entity]bool{}
	for e, parent := range q.ParentsFirst() {
		r.expect(parent == r.live[e].parent && (parent == 0 || visited[parent] || !r.matches(parent, f)), "the turn", e)
		family, visited[e] = append(family, e), true
	}
	r.expect(q.Count() == len(want) && slices.Equal(chunks, rows), "the order of rows", 0)
	for _, n := range []int{-1, 0, len(rows) / 3, len(rows) - 1, len(rows)} {
		r.expect(n >= 0 && n < len(rows) && q.Nth(n) == rows[n] || (n < 0 || n >= len(rows)) && q.Nth(n) == 0, "the nth match", 0)
	}
	for _, e := range r.known[max(0, len(r.known)-20):] {
		r.expect(q.Matches(e) == (r.live[e] != nil && r.matches(e, f)), "whether it matches", e)
	}
	slices.Sort(want)
	slices.Sort(rows)
	slices.Sort(family)
	r.expect(slices.Equal(want, rows) && slices.Equal(want, family), "the matches", 0)

	q.Parallel(func(c ecs.Chunk) {
		for i, pairs := 0, r.pair.Write(c); i < len(pairs); i++ {
			pairs[i] = pairOfSeed(seed + uint32(c.Entities()[i]))
		}
	})
	for _, e := range want {
		if m := r.live[e]; m.kinds.has(pairKind) {
			m.set(pairKind, seed+uint32(e))
		}
	}
}

func (r *modelRun) commands() {
	cmd, handles, wantCycle := r.Commands(), []ecs.Entity{r.entity(), r.entity()}, false
	var effects []func()
	for range 1 + r.choose(12) {
		a, b, k, seed := handles[r.choose(len(handles))], handles[r.choose(len(handles))], r.choose(modelKinds), r.seed()
		ifAlive := func(effect func(m *modelEntity)) {
			effects = append(effects, func() {
				if m := r.live[r.Resolve(a)]; m != nil {
					effect(m)
				}
			})
		}
		switch relation := k % modelRelations; r.choose(11) {
		case 8:
			r.relations[relation].queueLink(cmd, a, b, seed)
			ifAlive(func(*modelEntity) { r.addLink(relation, r.Resolve(a), r.Resolve(b), seed) })
		case 9:
			r.relations[relation].QueueUnlink(cmd, a, b)
			ifAlive(func(*modelEntity) { delete(r.links, linkOf(relation, r.Resolve(a), r.Resolve(b))) })
		case 10:
			if on := seed%2 == 0; r.switchable.has(k) {
				cmd.SetEnabled(a, r.kinds[k].AnyComponent, on)
				ifAlive(func(m *modelEntity) { m.turn(k, on) })
			}
		case 0, 1:
			m, values := r.chooseValues()
			e := cmd.Spawn(values...)
			r.expect(!r.Alive(e), "a provisional handle", e)
			handles, effects = append(handles, e), append(effects, func() { r.born(r.Resolve(e), m) })
		case 2:
			cmd.Despawn(a)
			ifAlive(func(*modelEntity) { r.despawn(r.Resolve(a)) })
		case 3:
			cmd.Remove(a, r.kinds[k].AnyComponent)
			ifAlive(func(m *modelEntity) { m.remove(k) })
		case 4:
			cmd.SetParent(a, b)
			ifAlive(func(*modelEntity) {
				_, cycle := r.setParent(r.Resolve(a), r.Resolve(b))
				wantCycle = wantCycle || cycle
			})
		case 5:
			cmd.Set(a, r.colour.With(modelColour(1+k%2)))
			ifAlive(func(m *modelEntity) { m.colour = modelColour(1 + k%2) })
		default:
			cmd.Set(a, r.kinds[k].with(seed))
			ifAlive(func(m *modelEntity) { m.set(k, seed) })
		}
	}
	if r.choose(8) == 0 {
		r.DiscardCommands()
		return
	}
	holder, held := handles[0], handles[len(handles)-1]
	cmd.Set(holder, r.target.With(modelTarget{held}))
	err := r.Flush()
	for _, effect := range effects {
		effect()
	}
	r.expect(wantCycle == errors.Is(err, ecs.ErrCycle) && wantCycle == (err != nil), "Flush", 0)
	got, alive := r.target.Value(holder)
	r.expect(alive == (r.live[holder] != nil) && (!alive || got.Of == r.Resolve(held)), "a stored provisional handle", holder)
	for _, e := range handles {
		r.checkEntity(r.Resolve(e))
	}
}

// parallelCommands punches holes all over the tables, and scatters the free list.
func (r *modelRun) parallelCommands() {
	f, every := r.filter(), uint32(2+r.choose(9))
	r.query(f).ParallelCommands(r.Commands(), func(c ecs.Chunk, cmd *ecs.Commands) {
		for _, e := range c.Entities() {
			if uint32(e)%every == 0 {
				cmd.Despawn(e)
			}
		}
	})
	for _, e := range r.matching(f) {
		if uint32(e)%every == 0 {
			r.despawn(e)
		}
	}
	require.NoError(r.t, r.Flush())
}

func (r *modelRun) housekeeping() {
	switch choice := r.choose(12); {
	case choice == 0:
		r.Reset()
		clear(r.heat[:])
		clear(r.live)
		clear(r.links)
		r.forgetEvents()
	case choice < 6:
		r.Shrink()
	default:
		require.NoError(r.t, r.archetype(r.shape()).Reserve(r.size()))
	}
}
